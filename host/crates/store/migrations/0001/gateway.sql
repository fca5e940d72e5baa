
-- The SMTP gateway.

CREATE TABLE gateways (
    tenant_id BIGINT PRIMARY KEY REFERENCES tenants ON DELETE CASCADE,
    settings TEXT NOT NULL,
    -- The next hop that an operator named, which may be at a private address.
    operators_hop TEXT,
    -- The secret in the journal address.
    journal_token TEXT,
    -- The domain, selector and key of its ARC seals, encrypted.
    arc BLOB
);

-- The domains of the tenants whose gateway is on. The deployment reads it to learn whose a recipient is.
CREATE TABLE gateway_domains (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    domain TEXT NOT NULL UNIQUE,
    PRIMARY KEY (tenant_id, domain)
) WITHOUT ROWID;

-- The SMTP transaction that brought an email.
CREATE TABLE gateway_receipts (
    tenant_id BIGINT NOT NULL,
    email_id BIGINT NOT NULL,
    -- The bytes to relay. They differ from the entity's when a connector saw the message first.
    blob_sha256 TEXT NOT NULL,
    envelope TEXT NOT NULL,
    PRIMARY KEY (tenant_id, email_id),
    FOREIGN KEY (tenant_id, email_id) REFERENCES emails ON DELETE CASCADE
) WITHOUT ROWID;

-- One row for each accepted recipient, and for each delivery status notice.
CREATE TABLE gateway_deliveries (
    tenant_id BIGINT NOT NULL,
    email_id BIGINT NOT NULL,
    id BIGINT NOT NULL,
    -- Exactly one of these two is set.
    copy_id BIGINT,
    notice TEXT,
    recipient TEXT NOT NULL,
    state TEXT NOT NULL,
    -- The rows of a batch travel in one SMTP transaction, by one job.
    batch BIGINT,
    marks TEXT NOT NULL DEFAULT '{}',
    attempts BIGINT NOT NULL DEFAULT 0,
    queued_at BIGINT,
    next_attempt_at BIGINT,
    last_reply TEXT,
    finished_at BIGINT,
    PRIMARY KEY (tenant_id, email_id, id),
    FOREIGN KEY (tenant_id, email_id) REFERENCES emails ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX gateway_deliveries_state ON gateway_deliveries (tenant_id, state, id);
-- Without it, the time for an email would grow with the square of its recipients.
CREATE INDEX gateway_deliveries_copy ON gateway_deliveries (tenant_id, email_id, copy_id);

-- How the gateway and the connectors recognise each other's mail.
CREATE TABLE email_fingerprints (
    tenant_id BIGINT NOT NULL,
    email_id BIGINT NOT NULL,
    fingerprint TEXT NOT NULL,
    seen_by TEXT NOT NULL,
    -- One more for each way in which the gateway has altered it.
    PRIMARY KEY (tenant_id, email_id, fingerprint),
    FOREIGN KEY (tenant_id, email_id) REFERENCES emails ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX email_fingerprints_match ON email_fingerprints (tenant_id, fingerprint, seen_by, email_id);

-- What signs the links in altered mail. The newest signs and all verify. They are not encrypted under the deployment's
-- key, so that links which have been delivered outlive that too.
CREATE TABLE link_keys (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    secret BLOB NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

-- What cleaning made of an attachment, kept for the email's other recipients.
CREATE TABLE cleaned_files (
    tenant_id BIGINT NOT NULL,
    email_id BIGINT NOT NULL,
    file_key TEXT NOT NULL,
    -- Null when nothing had to go.
    blob_sha256 TEXT,
    removed TEXT NOT NULL,
    PRIMARY KEY (tenant_id, email_id, file_key),
    FOREIGN KEY (tenant_id, email_id) REFERENCES emails ON DELETE CASCADE
);
