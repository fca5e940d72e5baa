
-- What connectors bring in beside mail.

-- What a stream has still to fetch.
CREATE TABLE stream_hints (
    tenant_id BIGINT NOT NULL,
    connection_id BIGINT NOT NULL,
    stream_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    provider_id TEXT NOT NULL,
    -- New each time that it is hinted, so that a fetch removes only the hint that it answered.
    id BIGINT NOT NULL,
    is_backfill BOOLEAN NOT NULL,
    detail TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    error TEXT,
    PRIMARY KEY (tenant_id, connection_id, stream_id, kind, provider_id),
    FOREIGN KEY (tenant_id, connection_id, stream_id) REFERENCES streams ON DELETE CASCADE
);
CREATE INDEX stream_hints_due ON stream_hints (tenant_id, connection_id, stream_id, is_backfill, due_at);

-- The users, groups, grants and streams that each stream has reported, and whether its latest listing has them.
CREATE TABLE stream_listings (
    tenant_id BIGINT NOT NULL,
    connection_id BIGINT NOT NULL,
    stream_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    provider_id TEXT NOT NULL,
    is_seen BOOLEAN NOT NULL,
    PRIMARY KEY (tenant_id, connection_id, stream_id, kind, provider_id),
    FOREIGN KEY (tenant_id, connection_id, stream_id) REFERENCES streams ON DELETE CASCADE
) WITHOUT ROWID;

-- The files and chat messages that live in a service. Unlike mail they change, and stay one entity when they do.
CREATE TABLE items (
    tenant_id BIGINT NOT NULL,
    id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    app_id TEXT NOT NULL,
    -- No foreign key: an item outlives its connection.
    connection_id BIGINT NOT NULL,
    stream_id TEXT,
    provider_id TEXT NOT NULL,
    known_as TEXT NOT NULL,
    version TEXT NOT NULL,
    -- Its content now, or else the result that says why there is none.
    blob_sha256 TEXT,
    unread TEXT,
    url TEXT,
    folder_name TEXT,
    folder_name_fold TEXT,
    -- A hash of where it is.
    location TEXT NOT NULL,
    -- A file's owner, or a message's sender.
    owner_id TEXT NOT NULL,
    owner_name TEXT NOT NULL,
    owner_email TEXT NOT NULL,
    made_at BIGINT,
    updated_at BIGINT,
    exposure TEXT NOT NULL,
    labels TEXT NOT NULL,
    chat TEXT,
    -- The provider's id of the message that carried it.
    attached_to TEXT,
    detail TEXT NOT NULL,
    particulars TEXT NOT NULL,
    is_deleted BOOLEAN NOT NULL DEFAULT FALSE,
    -- No policy acts on it until its content changes or its exposure widens.
    is_backfill BOOLEAN NOT NULL,
    -- Whether that has happened since a policy last judged it.
    is_changed BOOLEAN NOT NULL DEFAULT TRUE,
    -- When the reading began that this row is from. An earlier one must not replace it.
    read_at BIGINT NOT NULL,
    busy_until BIGINT,
    hold TEXT,
    -- These four are stored before anything is removed. The last outlasts the hold, as a restore gives it back.
    receipt TEXT,
    receipt_for TEXT,
    held_from TEXT,
    held_exposure TEXT,
    is_restoring BOOLEAN NOT NULL DEFAULT FALSE,
    held_at BIGINT,
    held_by TEXT,
    restored_at BIGINT,
    restored_by TEXT,
    is_person_decided BOOLEAN NOT NULL DEFAULT FALSE,
    policy_mode TEXT,
    policy_action TEXT,
    matched_rules TEXT NOT NULL DEFAULT '[]',
    action_error TEXT,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, id) REFERENCES entities ON DELETE CASCADE
);
CREATE UNIQUE INDEX items_provider ON items (tenant_id, provider_id, kind, connection_id);
CREATE INDEX items_stream ON items (tenant_id, connection_id, stream_id);
CREATE INDEX items_known_as ON items (tenant_id, known_as);
CREATE INDEX items_owner ON items (tenant_id, owner_email);
CREATE INDEX items_attached ON items (tenant_id, attached_to) WHERE attached_to IS NOT NULL;
CREATE INDEX items_with_receipt ON items (tenant_id, blob_sha256) WHERE receipt IS NOT NULL;

CREATE TABLE item_places (
    tenant_id BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    -- A hash, since a path can be longer than an index allows.
    place TEXT NOT NULL,
    PRIMARY KEY (tenant_id, item_id, place),
    FOREIGN KEY (tenant_id, item_id) REFERENCES items ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX item_places_place ON item_places (tenant_id, place);

CREATE TABLE item_permissions (
    tenant_id BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    -- The widest first.
    position BIGINT NOT NULL,
    exposure TEXT NOT NULL,
    -- The address, or else the name, folded.
    party TEXT NOT NULL,
    permission TEXT NOT NULL,
    PRIMARY KEY (tenant_id, item_id, position),
    FOREIGN KEY (tenant_id, item_id) REFERENCES items ON DELETE CASCADE
);

CREATE TABLE item_labels (
    tenant_id BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    label TEXT NOT NULL,
    label_fold TEXT NOT NULL,
    PRIMARY KEY (tenant_id, item_id, label),
    FOREIGN KEY (tenant_id, item_id) REFERENCES items ON DELETE CASCADE
) WITHOUT ROWID;

CREATE TABLE linked_files (
    tenant_id BIGINT NOT NULL,
    email_id BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, email_id, item_id),
    FOREIGN KEY (tenant_id, email_id) REFERENCES emails ON DELETE CASCADE,
    FOREIGN KEY (tenant_id, item_id) REFERENCES items ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX linked_files_item ON linked_files (tenant_id, item_id);

-- Results that no scan of the email gives again, and that are therefore added to each.
CREATE TABLE later_results (
    tenant_id BIGINT NOT NULL,
    email_id BIGINT NOT NULL,
    source TEXT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (tenant_id, email_id, source),
    FOREIGN KEY (tenant_id, email_id) REFERENCES emails ON DELETE CASCADE
);
CREATE INDEX later_results_source ON later_results (tenant_id, source);

-- Users and groups as each service has them.
CREATE TABLE app_accounts (
    tenant_id BIGINT NOT NULL,
    id BIGINT NOT NULL,
    connection_id BIGINT NOT NULL,
    provider_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    addresses TEXT NOT NULL,
    is_suspended BOOLEAN NOT NULL,
    is_guest BOOLEAN NOT NULL,
    is_admin BOOLEAN NOT NULL,
    is_removed BOOLEAN NOT NULL,
    -- Its directory entry, which an admin may since have removed.
    entry_id BIGINT,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, connection_id) REFERENCES connections ON DELETE CASCADE
);
CREATE UNIQUE INDEX app_accounts_provider ON app_accounts (tenant_id, connection_id, provider_id, kind);
CREATE INDEX app_accounts_entry ON app_accounts (tenant_id, entry_id);

CREATE TABLE app_members (
    tenant_id BIGINT NOT NULL,
    group_id BIGINT NOT NULL,
    -- The provider's id, as a group can be reported before its members.
    member TEXT NOT NULL,
    PRIMARY KEY (tenant_id, group_id, member),
    FOREIGN KEY (tenant_id, group_id) REFERENCES app_accounts ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX app_members_member ON app_members (tenant_id, member);

-- In the tables below, `user_key` is the user's address or else their name, folded; and an id carries the time.

CREATE TABLE logins (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    app_id TEXT NOT NULL,
    provider_id TEXT NOT NULL,
    at BIGINT NOT NULL,
    user_key TEXT NOT NULL,
    user_name TEXT NOT NULL,
    is_success BOOLEAN NOT NULL,
    failure_reason TEXT,
    ip_address TEXT,
    city TEXT,
    city_fold TEXT,
    region TEXT,
    region_fold TEXT,
    country TEXT,
    -- In millionths of a degree.
    latitude BIGINT,
    longitude BIGINT,
    -- The same in degrees, as `53.8,-1.55`. Empty for a login with no location.
    coordinates TEXT NOT NULL DEFAULT '',
    application TEXT,
    user_agent TEXT,
    count BIGINT NOT NULL,
    -- For a running total whose `at` has moved on: what that was at first.
    first_at BIGINT,
    -- The revision of `login_state` that last changed it, until engines have seen it.
    unjudged_since BIGINT,
    stored_at BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant_id, id)
) WITHOUT ROWID;
CREATE UNIQUE INDEX logins_provider ON logins (tenant_id, app_id, provider_id);
CREATE INDEX logins_user ON logins (tenant_id, user_key, at);
CREATE INDEX logins_address ON logins (tenant_id, ip_address, at);

CREATE TABLE file_events (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    app_id TEXT NOT NULL,
    provider_id TEXT NOT NULL,
    -- An item's `known_as`. The event may arrive before the file.
    file TEXT NOT NULL,
    at BIGINT NOT NULL,
    user_key TEXT NOT NULL,
    party TEXT NOT NULL,
    event_type TEXT NOT NULL,
    description TEXT NOT NULL,
    ip_address TEXT,
    stored_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE UNIQUE INDEX file_events_provider ON file_events (tenant_id, app_id, provider_id, file);
CREATE INDEX file_events_file ON file_events (tenant_id, file, id);
CREATE INDEX file_events_user ON file_events (tenant_id, user_key, id);

CREATE TABLE forwardings (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    app_id TEXT NOT NULL,
    provider_id TEXT NOT NULL,
    at BIGINT NOT NULL,
    user_key TEXT NOT NULL,
    destination TEXT NOT NULL,
    ip_address TEXT,
    unjudged_since BIGINT,
    stored_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE UNIQUE INDEX forwardings_provider ON forwardings (tenant_id, app_id, provider_id);

CREATE TABLE oauth_grants (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    app_id TEXT NOT NULL,
    provider_id TEXT NOT NULL,
    client_id TEXT NOT NULL,
    app_name TEXT NOT NULL,
    app_name_fold TEXT NOT NULL,
    publisher TEXT,
    -- Null when it holds for everybody.
    user_key TEXT,
    -- Separated by spaces.
    scopes TEXT NOT NULL,
    granted_at BIGINT NOT NULL,
    last_seen_at BIGINT NOT NULL,
    is_revoked BOOLEAN NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE UNIQUE INDEX oauth_grants_provider ON oauth_grants (tenant_id, app_id, provider_id);
