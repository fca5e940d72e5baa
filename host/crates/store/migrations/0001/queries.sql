
-- Saved queries, and the legacy policies that list beside them.
CREATE TABLE queries (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    query_type TEXT NOT NULL,
    subtype TEXT NOT NULL,
    label TEXT NOT NULL,
    label_fold TEXT NOT NULL,
    description TEXT NOT NULL,
    severity TEXT NOT NULL,
    status TEXT NOT NULL,
    creator TEXT NOT NULL,
    -- The id that a legacy policy had where it came from.
    policy_id TEXT,
    -- These two are JSON.
    selection TEXT NOT NULL,
    report_actions TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    -- When it was marked for deletion.
    deleted_at BIGINT,
    PRIMARY KEY (tenant_id, id)
);

-- The start of each email's text. A table of its own keeps the rows of `emails` small.
CREATE TABLE email_texts (
    tenant_id BIGINT NOT NULL,
    email_id BIGINT NOT NULL,
    body_fold TEXT NOT NULL,
    PRIMARY KEY (tenant_id, email_id),
    FOREIGN KEY (tenant_id, email_id) REFERENCES emails ON DELETE CASCADE
);

-- The values of fields that have no column: links, findings and their evidence, Reply-To.
CREATE TABLE search_terms (
    tenant_id BIGINT NOT NULL,
    -- The email, for a term of one of its attachments; otherwise the entity itself.
    root_id BIGINT NOT NULL,
    field TEXT NOT NULL,
    entity_id BIGINT NOT NULL,
    value_fold TEXT NOT NULL,
    -- Null when folding changed nothing.
    value TEXT,
    number BIGINT,
    PRIMARY KEY (tenant_id, root_id, field, entity_id, value_fold),
    FOREIGN KEY (tenant_id, root_id) REFERENCES entities ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX search_terms_host ON search_terms (tenant_id, value_fold) WHERE field = 'link_host';

CREATE INDEX files_md5 ON files (tenant_id, md5);
CREATE INDEX files_sha1 ON files (tenant_id, sha1);

CREATE TABLE chat_messages (
    tenant_id BIGINT NOT NULL,
    id BIGINT NOT NULL,
    sender TEXT NOT NULL,
    sender_fold TEXT NOT NULL,
    channel_name TEXT NOT NULL,
    channel_name_fold TEXT NOT NULL,
    text_fold TEXT NOT NULL,
    -- As the chat app knows them.
    actor_id TEXT,
    team_id TEXT,
    channel_id TEXT,
    conversation_id TEXT,
    is_external BOOLEAN NOT NULL,
    is_public BOOLEAN NOT NULL,
    is_deleted BOOLEAN NOT NULL,
    tombstoned BOOLEAN NOT NULL,
    updated_at BIGINT,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, id) REFERENCES entities ON DELETE CASCADE
);

-- Clicks on rewritten links.
CREATE TABLE clicks (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    app_id TEXT NOT NULL,
    -- The email that held the link. A click outlives it.
    email_id BIGINT,
    url TEXT NOT NULL,
    url_fold TEXT NOT NULL,
    host TEXT NOT NULL,
    recipient TEXT NOT NULL,
    recipient_fold TEXT NOT NULL,
    ip_address TEXT,
    user_agent TEXT,
    verdict TEXT NOT NULL,
    outcome TEXT NOT NULL,
    is_scanner BOOLEAN NOT NULL,
    clicked_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX clicks_email ON clicks (tenant_id, email_id, id);
