-- What engines have found and learned, and the exceptions to that.

CREATE TABLE results (
    tenant_id BIGINT NOT NULL,
    entity_id BIGINT NOT NULL,
    sequence BIGINT NOT NULL,
    scan BIGINT NOT NULL,
    tool TEXT NOT NULL,
    -- The path of a file inside the entity; empty for the entity itself.
    part TEXT NOT NULL,
    -- Kept here so that a result stays readable without its plugin.
    tool_label TEXT NOT NULL,
    plugin_id TEXT NOT NULL,
    plugin_version TEXT NOT NULL,
    status TEXT NOT NULL,
    raw_result TEXT,
    verdict TEXT NOT NULL,
    -- Before exceptions.
    engine_verdict TEXT NOT NULL,
    reason TEXT,
    findings TEXT NOT NULL,
    exceptions TEXT NOT NULL,
    is_post_delivery BOOLEAN NOT NULL,
    duration_ms BIGINT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, entity_id, sequence),
    FOREIGN KEY (tenant_id, entity_id) REFERENCES entities ON DELETE CASCADE
);

CREATE TABLE entity_facts (
    tenant_id BIGINT NOT NULL,
    entity_id BIGINT NOT NULL,
    facts TEXT NOT NULL,
    PRIMARY KEY (tenant_id, entity_id),
    FOREIGN KEY (tenant_id, entity_id) REFERENCES entities ON DELETE CASCADE
);

CREATE TABLE exceptions (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    tool TEXT NOT NULL,
    exception_type TEXT NOT NULL,
    list TEXT NOT NULL,
    -- A hash of what it matches, the same on either list.
    identity TEXT NOT NULL,
    value TEXT NOT NULL,
    payload TEXT NOT NULL,
    comment TEXT NOT NULL,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    hits BIGINT NOT NULL,
    last_hit_at BIGINT,
    PRIMARY KEY (tenant_id, id),
    UNIQUE (tenant_id, tool, identity, list)
);

-- Which messages each engine has learned, and as what.
CREATE TABLE learned (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    app_id TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    is_spam BOOLEAN NOT NULL,
    PRIMARY KEY (tenant_id, app_id, sha256)
) WITHOUT ROWID;
