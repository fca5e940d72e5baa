
-- The roles that a tenant has made. Built-in ones are in the code.

CREATE TABLE roles (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    role_id TEXT NOT NULL,
    role_name TEXT NOT NULL,
    role_name_fold TEXT NOT NULL,
    permissions TEXT NOT NULL,
    PRIMARY KEY (tenant_id, role_id),
    UNIQUE (tenant_id, role_name_fold)
);
