-- Written once for both databases; `Dialect::translate_schema` adjusts the types.
-- Times are milliseconds since 1970. A `_fold` column holds its neighbour case-folded, for comparing and sorting.

-- The deployment's own tables.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);

CREATE TABLE tenants (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    name_fold TEXT NOT NULL UNIQUE,
    is_sample BOOLEAN NOT NULL,
    flags TEXT NOT NULL,
    -- Of a row of `brands` or a shipped brand, and where the tenant's admins have departed from it.
    brand_id TEXT NOT NULL DEFAULT 'default',
    brand TEXT NOT NULL,
    trusted_hops TEXT NOT NULL DEFAULT '[]',
    -- The change counter that every node's caches follow.
    revision BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE accounts (
    id BIGINT PRIMARY KEY,
    email TEXT NOT NULL,
    name TEXT NOT NULL,
    password_hash TEXT,
    -- The tenant whose identity provider brought the account. Such a one has no password, and no claim to its address.
    provider_tenant BIGINT REFERENCES tenants ON DELETE CASCADE,
    is_operator BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    CHECK ((provider_tenant IS NULL) = (password_hash IS NOT NULL))
);
CREATE UNIQUE INDEX accounts_email ON accounts (email) WHERE provider_tenant IS NULL;

CREATE TABLE sessions (
    token_hash TEXT PRIMARY KEY,
    account_id BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    csrf_token TEXT NOT NULL,
    -- After single sign-on, the only tenant that the session opens.
    provider_tenant BIGINT REFERENCES tenants ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    last_used_at BIGINT NOT NULL
);
CREATE INDEX sessions_account ON sessions (account_id);

CREATE TABLE sign_in_attempts (
    key TEXT PRIMARY KEY,
    attempts BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE operator_audit_log (
    id BIGINT PRIMARY KEY,
    at BIGINT NOT NULL,
    actor_kind TEXT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    details TEXT NOT NULL,
    actor_fold TEXT NOT NULL DEFAULT '',
    about_fold TEXT NOT NULL DEFAULT ''
);

CREATE TABLE packages (
    plugin_id TEXT NOT NULL,
    version TEXT NOT NULL,
    digest TEXT NOT NULL,
    -- The signer's key in JSON: null for a development build.
    publisher TEXT NOT NULL,
    manifest TEXT NOT NULL,
    installed_at BIGINT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (plugin_id, version)
);

-- Whose each plugin id and tool id is.
CREATE TABLE claimed_ids (
    id TEXT PRIMARY KEY,
    plugin_id TEXT NOT NULL,
    publisher TEXT NOT NULL
);

CREATE TABLE feeds (
    plugin_id TEXT NOT NULL,
    id TEXT NOT NULL,
    -- Encrypted, as it often holds a key.
    url BLOB NOT NULL,
    -- Which entries are the current ones.
    generation BIGINT,
    entry_count BIGINT NOT NULL,
    refreshed_at BIGINT,
    error TEXT,
    next_at BIGINT NOT NULL,
    PRIMARY KEY (plugin_id, id)
);

CREATE TABLE feed_entries (
    plugin_id TEXT NOT NULL,
    feed_id TEXT NOT NULL,
    generation BIGINT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (plugin_id, feed_id, generation, key),
    FOREIGN KEY (plugin_id, feed_id) REFERENCES feeds ON DELETE CASCADE
) WITHOUT ROWID;

-- Tables that belong to tenants, but that the deployment must read to learn which tenant is meant.

CREATE TABLE memberships (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    account_id BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    role_id TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, account_id)
) WITHOUT ROWID;
CREATE INDEX memberships_account ON memberships (account_id);

CREATE TABLE invitations (
    id BIGINT PRIMARY KEY,
    token_hash TEXT NOT NULL UNIQUE,
    -- Both null for an operator's invitation.
    tenant_id BIGINT REFERENCES tenants ON DELETE CASCADE,
    role_id TEXT,
    -- The account or token whose permissions it rests on. Null for the command line's and a new tenant's.
    inviter TEXT,
    -- Null for the first operator, who chooses it.
    email TEXT,
    expires_at BIGINT NOT NULL
);

CREATE TABLE api_tokens (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    token_hash TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    role_id TEXT NOT NULL,
    -- The permissions that it is confined to. Null for all of its role's.
    scopes TEXT,
    expires_at BIGINT,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    last_used_at BIGINT,
    PRIMARY KEY (tenant_id, id)
);

CREATE TABLE jobs (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    payload TEXT NOT NULL,
    priority BIGINT NOT NULL,
    -- When it may next be claimed: a lease and a back-off both move this forward. Null is the dead-letter state.
    run_at BIGINT,
    -- Also the lease's fencing token.
    attempts BIGINT NOT NULL,
    last_error TEXT,
    PRIMARY KEY (tenant_id, id)
) WITHOUT ROWID;
CREATE INDEX jobs_due ON jobs (tenant_id, priority, run_at);

-- Tenants' tables.

CREATE TABLE tenant_domains (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    domain TEXT NOT NULL,
    PRIMARY KEY (tenant_id, domain)
) WITHOUT ROWID;

CREATE TABLE audit_log (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    at BIGINT NOT NULL,
    actor_kind TEXT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    details TEXT NOT NULL,
    actor_fold TEXT NOT NULL DEFAULT '',
    -- The target and the details' values.
    about_fold TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (tenant_id, id)
);

CREATE TABLE apps (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id TEXT NOT NULL,
    -- Null for a built-in plugin, which follows the binary.
    version TEXT,
    previous_version TEXT,
    is_enabled BOOLEAN NOT NULL,
    approved TEXT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

CREATE TABLE app_licenses (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    app_id TEXT NOT NULL,
    license_type TEXT NOT NULL,
    expires_at BIGINT,
    PRIMARY KEY (tenant_id, app_id)
);

CREATE TABLE connections (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    app_id TEXT NOT NULL,
    label TEXT NOT NULL,
    settings TEXT NOT NULL,
    credential_id TEXT,
    -- These two are encrypted under the key outside the database.
    secrets BLOB NOT NULL,
    tokens BLOB,
    -- A lease on renewing the tokens.
    busy_until BIGINT,
    pkce_verifier TEXT,
    backfill_days BIGINT NOT NULL,
    backfill_since BIGINT,
    summary TEXT NOT NULL,
    -- What its last test found: the actions that it can take, and what it has to do without.
    actions TEXT NOT NULL DEFAULT '[]',
    warnings TEXT NOT NULL DEFAULT '[]',
    -- Repeats whether `actions` has quarantine.
    can_quarantine BOOLEAN NOT NULL,
    error TEXT,
    needs_person BOOLEAN NOT NULL,
    needs_authorization BOOLEAN NOT NULL,
    -- Only a job that names this chain counts.
    chain BIGINT,
    -- Whether this chain has listed the streams, or failed to for good.
    is_discovered BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (tenant_id, id)
);

CREATE TABLE streams (
    tenant_id BIGINT NOT NULL,
    connection_id BIGINT NOT NULL,
    id TEXT NOT NULL,
    label TEXT NOT NULL,
    definition TEXT NOT NULL,
    -- The stream that gave it, unless discovery did.
    parent_id TEXT,
    is_present BOOLEAN NOT NULL,
    chain BIGINT,
    cursor TEXT NOT NULL,
    -- When its next page is due, and whether the last one was the end for now.
    poll_at BIGINT NOT NULL DEFAULT 0,
    is_at_end BOOLEAN NOT NULL DEFAULT FALSE,
    error TEXT,
    failing_since BIGINT,
    needs_person BOOLEAN NOT NULL DEFAULT FALSE,
    last_sync_at BIGINT,
    -- When it last told of mail, a file or a message.
    last_change_at BIGINT,
    synced_items BIGINT NOT NULL,
    remaining_items BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, connection_id, id),
    FOREIGN KEY (tenant_id, connection_id) REFERENCES connections ON DELETE CASCADE
);

CREATE TABLE app_state (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    app_id TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (tenant_id, app_id, key)
) WITHOUT ROWID;

CREATE TABLE app_log (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    app_id TEXT NOT NULL,
    id BIGINT NOT NULL,
    at BIGINT NOT NULL,
    level TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (tenant_id, app_id, id)
) WITHOUT ROWID;

CREATE TABLE directory_entries (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    name_fold TEXT NOT NULL,
    -- Whether an app's list of users or groups has added it.
    is_synced BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (tenant_id, id)
) WITHOUT ROWID;

CREATE TABLE directory_addresses (
    tenant_id BIGINT NOT NULL,
    address TEXT NOT NULL,
    entry_id BIGINT NOT NULL,
    is_primary BOOLEAN NOT NULL,
    PRIMARY KEY (tenant_id, address),
    FOREIGN KEY (tenant_id, entry_id) REFERENCES directory_entries ON DELETE CASCADE
) WITHOUT ROWID;
-- With every column, or SQLite prefers to read all of a tenant's addresses for each entry.
CREATE INDEX directory_addresses_entry ON directory_addresses (tenant_id, entry_id, is_primary);

-- Direct members only. A member may be a group.
CREATE TABLE directory_members (
    tenant_id BIGINT NOT NULL,
    group_id BIGINT NOT NULL,
    member_id BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, group_id, member_id),
    FOREIGN KEY (tenant_id, group_id) REFERENCES directory_entries ON DELETE CASCADE,
    FOREIGN KEY (tenant_id, member_id) REFERENCES directory_entries ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX directory_members_member ON directory_members (tenant_id, member_id);

CREATE TABLE blobs (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    sha256 TEXT NOT NULL,
    size BIGINT NOT NULL,
    stored_at BIGINT NOT NULL,
    -- Exactly one of these two is set.
    object_id BIGINT,
    content BLOB,
    PRIMARY KEY (tenant_id, sha256)
);

CREATE TABLE entities (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    entity_type TEXT NOT NULL,
    app_id TEXT NOT NULL,
    -- What makes a repeat from the same app recognisable: for an email, the hash of its bytes.
    -- Null for what came inside another entity, and for an item.
    provider_id TEXT,
    -- The entity that this one was attached to.
    parent_id BIGINT,
    -- The original bytes. An attachment is read out of its parent, and an item's can change, so neither has them here.
    blob_sha256 TEXT,
    size BIGINT NOT NULL,
    verdict TEXT NOT NULL,
    -- An analyst's verdict, which outranks every scan's, and who gave it.
    corrected_verdict TEXT,
    correction TEXT,
    -- How many scans have been recorded; the results of the last one make the verdict.
    scans BIGINT NOT NULL,
    -- The first scan of the content that it has now.
    first_scan BIGINT NOT NULL DEFAULT 1,
    received_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    -- When an item's content was last stored. Retention counts from this, or else from `created_at`.
    renewed_at BIGINT,
    content_expired_at BIGINT,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, parent_id) REFERENCES entities ON DELETE CASCADE
) WITHOUT ROWID;
CREATE UNIQUE INDEX entities_provider ON entities (tenant_id, provider_id, app_id) WHERE provider_id IS NOT NULL;
CREATE INDEX entities_parent ON entities (tenant_id, parent_id) WHERE parent_id IS NOT NULL;
-- With the time in it, counting a verdict in a period reads no entity.
CREATE INDEX entities_verdict ON entities (tenant_id, verdict, id, received_at);

CREATE TABLE emails (
    tenant_id BIGINT NOT NULL,
    id BIGINT NOT NULL,
    subject TEXT NOT NULL,
    subject_fold TEXT NOT NULL,
    from_address TEXT NOT NULL,
    from_address_fold TEXT NOT NULL,
    from_domain TEXT NOT NULL,
    from_name TEXT NOT NULL,
    from_name_fold TEXT NOT NULL,
    -- To, Cc, Bcc and Reply-To as the headers give them, in JSON.
    addressing TEXT NOT NULL,
    message_id TEXT,
    message_id_fold TEXT,
    -- Hashes of its own Message-ID, and of the earliest one that it refers to.
    own_key TEXT NOT NULL,
    thread_key TEXT NOT NULL,
    -- The same across a campaign.
    content_key TEXT,
    sent_at BIGINT,
    direction TEXT NOT NULL,
    encryption_status TEXT NOT NULL,
    attachment_count BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, id) REFERENCES entities ON DELETE CASCADE
);
-- The trigram index on SQLite is keyed by the id alone.
CREATE UNIQUE INDEX emails_id ON emails (id);
CREATE INDEX emails_sender ON emails (tenant_id, from_address_fold, id);
CREATE INDEX emails_domain ON emails (tenant_id, from_domain, id);
CREATE INDEX emails_content ON emails (tenant_id, content_key);
CREATE INDEX emails_message_id ON emails (tenant_id, message_id_fold);
CREATE INDEX emails_own_key ON emails (tenant_id, own_key);
CREATE INDEX emails_thread ON emails (tenant_id, thread_key);

CREATE TABLE email_copies (
    tenant_id BIGINT NOT NULL,
    email_id BIGINT NOT NULL,
    id BIGINT NOT NULL,
    -- As addressed. Empty when the message names no recipient.
    recipient TEXT NOT NULL,
    recipient_fold TEXT NOT NULL,
    -- Whose mailbox that is: the primary address when the recipient is an alias.
    mailbox TEXT NOT NULL,
    name TEXT NOT NULL,
    field TEXT NOT NULL,
    is_internal BOOLEAN NOT NULL,
    folder_name TEXT,
    folder_name_fold TEXT,
    is_quarantine BOOLEAN NOT NULL,
    -- Where a connector found it.
    connection_id BIGINT,
    stream_id TEXT,
    provider_id TEXT,
    particulars TEXT NOT NULL DEFAULT '{}',
    -- Its bytes as they were there, with the headers that its delivery added.
    blob_sha256 TEXT,
    -- What its connector needs to restore it, stored before anything is removed.
    receipt TEXT,
    -- A lease on acting, so that a double click acts once.
    busy_until BIGINT,
    -- `is_quarantine` repeats whether this is 'quarantined'.
    state TEXT NOT NULL DEFAULT 'delivered',
    -- Whether the gateway had it before its recipient did.
    is_inline BOOLEAN NOT NULL DEFAULT FALSE,
    -- Whether a connector found it among old mail, on which no policy acts.
    is_backfill BOOLEAN NOT NULL DEFAULT FALSE,
    -- The app that had it when policies last judged it, and what they said.
    policy_app TEXT,
    policy_mode TEXT,
    policy_action TEXT,
    matched_rules TEXT NOT NULL DEFAULT '[]',
    -- Why the policy's action could not be taken.
    action_error TEXT,
    -- No policy overrules a person.
    is_person_decided BOOLEAN NOT NULL DEFAULT FALSE,
    -- The verdict for which it was quarantined.
    held_for TEXT,
    quarantined_at BIGINT,
    quarantined_by TEXT,
    restored_at BIGINT,
    restored_by TEXT,
    -- How the last request to restore it stands.
    restore_state TEXT,
    restoration_request_dt BIGINT,
    restore_requested_by TEXT,
    restore_commentary TEXT,
    restore_commentary_fold TEXT,
    declined_at BIGINT,
    declined_by TEXT,
    restore_decline_reason TEXT,
    restore_decline_reason_fold TEXT,
    -- What the gateway has altered in it, or why it could not.
    link_replacement TEXT,
    smart_banner_category TEXT,
    cleaned_files TEXT NOT NULL DEFAULT '[]',
    locked_files TEXT NOT NULL DEFAULT '[]',
    alteration_note TEXT,
    password_uuid TEXT,
    password_status TEXT,
    password_attempts BIGINT NOT NULL DEFAULT 0,
    original_sent_at BIGINT,
    PRIMARY KEY (tenant_id, email_id, id),
    FOREIGN KEY (tenant_id, email_id) REFERENCES emails ON DELETE CASCADE
) WITHOUT ROWID;
CREATE UNIQUE INDEX email_copies_delivery ON email_copies (tenant_id, email_id, mailbox, stream_id) WHERE stream_id IS NOT NULL;
CREATE INDEX email_copies_provider ON email_copies (tenant_id, provider_id, connection_id) WHERE provider_id IS NOT NULL;

CREATE TABLE files (
    tenant_id BIGINT NOT NULL,
    id BIGINT NOT NULL,
    -- Its place among its parent's attachments.
    position BIGINT NOT NULL,
    name TEXT NOT NULL,
    name_fold TEXT NOT NULL,
    mime_type TEXT NOT NULL,
    -- All null when its bytes could not be had.
    md5 TEXT,
    sha1 TEXT,
    sha256 TEXT,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, id) REFERENCES entities ON DELETE CASCADE
);
CREATE INDEX files_sha256 ON files (tenant_id, sha256);
