
-- Policies and the quarantine. What befell each copy is in email_copies.

CREATE TABLE policies (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    app_id TEXT NOT NULL,
    -- Among an app's policies, the lowest whose scope fits applies.
    position BIGINT NOT NULL,
    name TEXT NOT NULL,
    mode TEXT NOT NULL,
    scope TEXT NOT NULL,
    rules TEXT NOT NULL,
    not_scanned TEXT NOT NULL,
    safeguards TEXT NOT NULL,
    updated_by TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

-- The mode for mail that no policy covers; monitor without a row.
CREATE TABLE default_modes (
    tenant_id BIGINT PRIMARY KEY REFERENCES tenants ON DELETE CASCADE,
    mode TEXT NOT NULL
);

-- Every rule that has fired for any copy of an email, for queries.
CREATE TABLE fired_rules (
    tenant_id BIGINT NOT NULL,
    email_id BIGINT NOT NULL,
    name TEXT NOT NULL,
    name_fold TEXT NOT NULL,
    PRIMARY KEY (tenant_id, email_id, name),
    FOREIGN KEY (tenant_id, email_id) REFERENCES emails ON DELETE CASCADE
) WITHOUT ROWID;

-- Which task has allowed which email, so that it does so once for all of the copies.
CREATE TABLE allowed_emails (
    tenant_id BIGINT NOT NULL,
    email_id BIGINT NOT NULL,
    task_id BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, email_id, task_id),
    FOREIGN KEY (tenant_id, email_id) REFERENCES emails ON DELETE CASCADE
) WITHOUT ROWID;

CREATE INDEX email_copies_held ON email_copies (tenant_id, email_id) WHERE is_quarantine;
