-- Ways to sign in, beyond a password.

CREATE TABLE password_resets (
    token_hash TEXT PRIMARY KEY,
    account_id BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    removes_totp BOOLEAN NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX password_resets_account ON password_resets (account_id);

CREATE TABLE second_factors (
    account_id BIGINT PRIMARY KEY REFERENCES accounts ON DELETE CASCADE,
    -- Encrypted.
    secret BLOB NOT NULL,
    -- The time step of the last code that was accepted. Null until a code confirms the enrolment.
    last_step BIGINT
);

CREATE TABLE recovery_codes (
    account_id BIGINT NOT NULL REFERENCES second_factors ON DELETE CASCADE,
    code_hash TEXT NOT NULL,
    PRIMARY KEY (account_id, code_hash)
) WITHOUT ROWID;

CREATE TABLE sign_in_requirements (
    tenant_id BIGINT PRIMARY KEY REFERENCES tenants ON DELETE CASCADE,
    requires_totp BOOLEAN NOT NULL,
    requires_sso BOOLEAN NOT NULL
);

CREATE TABLE sso_providers (
    tenant_id BIGINT PRIMARY KEY REFERENCES tenants ON DELETE CASCADE,
    issuer TEXT NOT NULL,
    client_id TEXT NOT NULL,
    -- Encrypted.
    client_secret BLOB NOT NULL,
    domains TEXT NOT NULL,
    -- For someone who is neither a member nor invited. Null keeps them out.
    role_id TEXT,
    trusts_unmarked_email BOOLEAN NOT NULL
);

CREATE TABLE sso_identities (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    account_id BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, issuer, subject),
    UNIQUE (tenant_id, account_id),
    FOREIGN KEY (tenant_id, account_id) REFERENCES memberships ON DELETE CASCADE
) WITHOUT ROWID;
