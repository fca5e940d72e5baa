
-- Retention, backups and the deployment's keys.

-- Null keeps for ever, and so does having no row.
CREATE TABLE retention_periods (
    tenant_id BIGINT PRIMARY KEY REFERENCES tenants ON DELETE CASCADE,
    content_days BIGINT,
    metadata_days BIGINT,
    audit_days BIGINT
);

-- Hashes of expired mail and chat messages, so that a resync does not bring them back.
CREATE TABLE expired_marks (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    mark TEXT NOT NULL,
    expired_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, mark)
) WITHOUT ROWID;

CREATE INDEX entities_with_content ON entities (tenant_id, id) WHERE parent_id IS NULL AND content_expired_at IS NULL;
CREATE INDEX blobs_age ON blobs (tenant_id, stored_at, sha256);
-- With every column that is asked for, or SQLite prefers to read all of a tenant's entities for each blob.
CREATE INDEX entities_blob ON entities (tenant_id, blob_sha256, content_expired_at, entity_type) WHERE blob_sha256 IS NOT NULL;
CREATE INDEX email_copies_blob ON email_copies (tenant_id, blob_sha256) WHERE blob_sha256 IS NOT NULL;
CREATE INDEX items_blob ON items (tenant_id, blob_sha256) WHERE blob_sha256 IS NOT NULL;
CREATE INDEX cleaned_files_blob ON cleaned_files (tenant_id, blob_sha256) WHERE blob_sha256 IS NOT NULL;
CREATE INDEX gateway_receipts_blob ON gateway_receipts (tenant_id, blob_sha256);

-- One for each running backup or export. While there is any, no unwanted object is removed.
CREATE TABLE object_holds (
    id BIGINT PRIMARY KEY,
    held_until BIGINT NOT NULL
);

-- Until housekeeping has made sure that none of their objects is left.
CREATE TABLE deleted_tenants (
    id BIGINT PRIMARY KEY,
    deleted_at BIGINT NOT NULL
);

-- Which keys are this deployment's. The keys themselves are in each node's `secret.key`.
CREATE TABLE secret_keys (
    generation BIGINT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    active_from BIGINT NOT NULL,
    -- The key, encrypted under the one before it, for the other nodes. Erased when that one is retired.
    handover TEXT,
    retired_at BIGINT
);
