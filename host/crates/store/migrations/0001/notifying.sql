
-- Webhooks, and the notifications in the portal.

CREATE TABLE webhooks (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    name TEXT NOT NULL,
    url TEXT NOT NULL,
    min_severity BIGINT NOT NULL,
    is_enabled BOOLEAN NOT NULL,
    -- Both encrypted: the signing key, and the value of the Authorization header.
    secret BLOB NOT NULL,
    credential BLOB,
    -- Since when, and why, every attempt has failed.
    failing_since BIGINT,
    error TEXT,
    delivered_at BIGINT,
    PRIMARY KEY (tenant_id, id)
);

CREATE TABLE webhook_deliveries (
    tenant_id BIGINT NOT NULL,
    id BIGINT NOT NULL,
    webhook_id BIGINT NOT NULL,
    topic TEXT NOT NULL,
    -- Null for a test.
    event_id BIGINT,
    payload TEXT NOT NULL,
    state TEXT NOT NULL,
    -- Counts the resends. A job of an earlier round does nothing.
    round BIGINT NOT NULL DEFAULT 0,
    attempts BIGINT NOT NULL DEFAULT 0,
    http_status BIGINT,
    error TEXT,
    created_at BIGINT NOT NULL,
    attempted_at BIGINT,
    retry_at BIGINT,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, webhook_id) REFERENCES webhooks ON DELETE CASCADE
);
CREATE INDEX webhook_deliveries_webhook ON webhook_deliveries (tenant_id, webhook_id, id);
CREATE INDEX webhook_deliveries_event ON webhook_deliveries (tenant_id, event_id, webhook_id);

CREATE TABLE notifications (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    permission TEXT NOT NULL,
    -- Null for everyone who holds the permission.
    account_id BIGINT,
    is_urgent BOOLEAN NOT NULL,
    title TEXT NOT NULL,
    detail TEXT NOT NULL,
    path TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    UNIQUE (tenant_id, kind, key)
);

CREATE TABLE notification_reads (
    tenant_id BIGINT NOT NULL,
    notification_id BIGINT NOT NULL,
    -- An account's or a token's.
    reader_id BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, notification_id, reader_id),
    FOREIGN KEY (tenant_id, notification_id) REFERENCES notifications ON DELETE CASCADE
) WITHOUT ROWID;
