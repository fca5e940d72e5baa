-- What the operator has agreed with each tenant, and what a managed service provider (MSP) shares with its customers.

ALTER TABLE tenants ADD COLUMN is_msp BOOLEAN NOT NULL DEFAULT FALSE;
-- The MSP's id. No foreign key, so that tenants can be copied in any order: an MSP with customers cannot be deleted.
ALTER TABLE tenants ADD COLUMN managed_by BIGINT;
ALTER TABLE tenants ADD COLUMN is_managed_service BOOLEAN NOT NULL DEFAULT FALSE;
-- Set while the tenant is a proof of concept, also after that day.
ALTER TABLE tenants ADD COLUMN trial_ends_at BIGINT;
ALTER TABLE tenants ADD COLUMN suspended_at BIGINT;
ALTER TABLE tenants ADD COLUMN suspension_reason TEXT NOT NULL DEFAULT '';
ALTER TABLE tenants ADD COLUMN training TEXT NOT NULL DEFAULT '{}';

-- The warnings that have been given of a trial's or a licence's end.
CREATE TABLE expiry_warnings (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    -- Empty for the trial.
    app_id TEXT NOT NULL,
    ends_at BIGINT NOT NULL,
    days_before BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, app_id, ends_at, days_before)
) WITHOUT ROWID;

-- A member of the MSP `tenant_id` has a role in one of its customers. It ends with the membership.
CREATE TABLE technician_grants (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    account_id BIGINT NOT NULL,
    customer_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    role_id TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, account_id, customer_id),
    FOREIGN KEY (tenant_id, account_id) REFERENCES memberships ON DELETE CASCADE
) WITHOUT ROWID;
CREATE UNIQUE INDEX technician_grants_customer ON technician_grants (customer_id, account_id);

-- The block list of the MSP `tenant_id`.
CREATE TABLE msp_blocks (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    comment TEXT NOT NULL,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    UNIQUE (tenant_id, kind, value)
);
