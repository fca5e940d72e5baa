
-- What dashboards count, and the outside apps that engines have found in use.

-- How many emails, files, messages and logins each hour had. Triggers keep it exact, whoever writes those tables.
CREATE TABLE tallies (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    -- Counted from 1970.
    hour BIGINT NOT NULL,
    app_id TEXT NOT NULL,
    -- An entity type, or 'login'.
    kind TEXT NOT NULL,
    -- A verdict, or else 'succeeded' or 'failed'.
    outcome TEXT NOT NULL,
    -- On PostgreSQL each connection counts in rows of its own, so that none waits for another. 0 once they are merged.
    writer BIGINT NOT NULL,
    count BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, hour, app_id, kind, outcome, writer)
) WITHOUT ROWID;
CREATE INDEX tallies_unmerged ON tallies (tenant_id, writer) WHERE writer <> 0;

-- The sender's domain and the internal mailboxes of each email that is malware, phishing or suspicious, kept by triggers.
-- Such mail is scattered, so finding these in their own tables would read a page for each.
CREATE TABLE harmful_parties (
    tenant_id BIGINT NOT NULL,
    email_id BIGINT NOT NULL,
    -- 0 for the sender.
    copy_id BIGINT NOT NULL,
    app_id TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (tenant_id, email_id, copy_id),
    FOREIGN KEY (tenant_id, email_id) REFERENCES entities ON DELETE CASCADE
) WITHOUT ROWID;

CREATE INDEX events_counted ON events (tenant_id, state, event_type, severity, app_id, created_at);

CREATE TABLE shadow_apps (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    name_fold TEXT NOT NULL,
    category TEXT,
    domain TEXT,
    status TEXT NOT NULL,
    note TEXT NOT NULL DEFAULT '',
    decided_by TEXT,
    decided_at BIGINT,
    -- The risky access that it had when it was decided, in JSON.
    decided_risks TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY (tenant_id, id),
    UNIQUE (tenant_id, key)
);

CREATE TABLE shadow_app_emails (
    tenant_id BIGINT NOT NULL,
    shadow_app BIGINT NOT NULL,
    email_id BIGINT NOT NULL,
    user_key TEXT NOT NULL,
    is_sign_up BOOLEAN NOT NULL,
    PRIMARY KEY (tenant_id, shadow_app, email_id, user_key),
    FOREIGN KEY (tenant_id, shadow_app) REFERENCES shadow_apps ON DELETE CASCADE,
    FOREIGN KEY (tenant_id, email_id) REFERENCES emails ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX shadow_app_emails_email ON shadow_app_emails (tenant_id, email_id);

CREATE TABLE shadow_app_grants (
    tenant_id BIGINT NOT NULL,
    grant_id BIGINT NOT NULL,
    shadow_app BIGINT NOT NULL,
    risky_scopes TEXT NOT NULL,
    PRIMARY KEY (tenant_id, grant_id, shadow_app),
    FOREIGN KEY (tenant_id, shadow_app) REFERENCES shadow_apps ON DELETE CASCADE,
    FOREIGN KEY (tenant_id, grant_id) REFERENCES oauth_grants ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX shadow_app_grants_app ON shadow_app_grants (tenant_id, shadow_app);
