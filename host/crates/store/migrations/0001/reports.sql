
-- Mail that Postern writes, and the reports that it keeps.

CREATE TABLE outbox (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    recipient TEXT NOT NULL,
    subject TEXT NOT NULL,
    -- Erased once the mail is sent or has failed, as it can hold a sign-in link.
    content TEXT,
    -- What it was written for, such as a report's run.
    source_id BIGINT,
    state TEXT NOT NULL,
    error TEXT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX outbox_source ON outbox (tenant_id, source_id) WHERE source_id IS NOT NULL;

CREATE TABLE report_files (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    name TEXT NOT NULL,
    content_type TEXT NOT NULL,
    size BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

CREATE TABLE report_chunks (
    tenant_id BIGINT NOT NULL,
    file_id BIGINT NOT NULL,
    position BIGINT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (tenant_id, file_id, position),
    FOREIGN KEY (tenant_id, file_id) REFERENCES report_files ON DELETE CASCADE
);

CREATE TABLE schedules (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    query_id BIGINT NOT NULL,
    -- The same again, but null for the Summary Report, which has no query.
    saved_query BIGINT,
    -- These three are JSON.
    owner TEXT NOT NULL,
    cadence TEXT NOT NULL,
    email_list TEXT NOT NULL,
    format TEXT NOT NULL,
    -- Encrypted under the key outside the database.
    password BLOB,
    -- Whichever job moves this on makes the run for it.
    next_run_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, query_id),
    FOREIGN KEY (tenant_id, saved_query) REFERENCES queries ON DELETE CASCADE
);

CREATE TABLE report_runs (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    -- No foreign key: the history outlives its query.
    query_id BIGINT,
    -- The task whose items are the rows.
    task_id BIGINT,
    -- The time at which a schedule called for it.
    due_at BIGINT,
    label TEXT NOT NULL,
    -- These three are JSON.
    owner TEXT NOT NULL,
    selection TEXT NOT NULL,
    email_list TEXT NOT NULL,
    format TEXT NOT NULL,
    has_password BOOLEAN NOT NULL,
    -- Encrypted, and erased when the run ends.
    password BLOB,
    state TEXT NOT NULL,
    error TEXT,
    row_count BIGINT,
    file_id BIGINT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX report_runs_task ON report_runs (tenant_id, task_id) WHERE task_id IS NOT NULL;
