
-- The heat map, and the judging of logins.

CREATE TABLE login_state (
    tenant_id BIGINT PRIMARY KEY REFERENCES tenants ON DELETE CASCADE,
    -- Moves whenever a login or a forwarding is added or changed.
    revision BIGINT NOT NULL,
    is_judging BOOLEAN NOT NULL
);

-- The logins of each user at each position, kept by triggers.
CREATE TABLE login_totals (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    app_id TEXT NOT NULL,
    is_success BOOLEAN NOT NULL,
    coordinates TEXT NOT NULL,
    user_key TEXT NOT NULL,
    city TEXT,
    region TEXT,
    country TEXT,
    count BIGINT NOT NULL,
    -- No login that it counts is outside these. They only ever widen.
    first_at BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, app_id, is_success, coordinates, user_key)
) WITHOUT ROWID;

CREATE INDEX logins_place ON logins (tenant_id, coordinates, user_key, app_id, is_success, at, count);
CREATE INDEX logins_unjudged ON logins (tenant_id, at) WHERE unjudged_since IS NOT NULL;
CREATE INDEX forwardings_unjudged ON forwardings (tenant_id, at) WHERE unjudged_since IS NOT NULL;

-- Each is the entity of one event.
CREATE TABLE anomalies (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    tool TEXT NOT NULL,
    -- A hash of the tool's key for it.
    identity TEXT NOT NULL,
    tool_label TEXT NOT NULL,
    finding TEXT NOT NULL,
    cited BIGINT NOT NULL,
    -- The newest of the logins that it cites.
    login_ids TEXT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    UNIQUE (tenant_id, tool, identity)
);
