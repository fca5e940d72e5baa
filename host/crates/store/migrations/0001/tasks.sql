
-- Tasks: durable bulk actions.

CREATE TABLE tasks (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    action_id TEXT NOT NULL,
    action_params TEXT NOT NULL,
    label TEXT NOT NULL,
    actor_kind TEXT NOT NULL,
    actor TEXT NOT NULL,
    -- Whose permissions it needs while it runs. Null for Postern's own.
    owner TEXT,
    -- Each count moves in the transaction that gives an item that outcome.
    total BIGINT NOT NULL,
    done BIGINT NOT NULL DEFAULT 0,
    skipped BIGINT NOT NULL DEFAULT 0,
    gone BIGINT NOT NULL DEFAULT 0,
    failed BIGINT NOT NULL DEFAULT 0,
    is_cancelled BOOLEAN NOT NULL DEFAULT FALSE,
    undo_of BIGINT,
    undone_by BIGINT,
    created_at BIGINT NOT NULL,
    start_at BIGINT NOT NULL,
    finished_at BIGINT,
    PRIMARY KEY (tenant_id, id)
);

CREATE TABLE task_items (
    tenant_id BIGINT NOT NULL,
    task_id BIGINT NOT NULL,
    position BIGINT NOT NULL,
    -- No foreign keys: an outcome outlives what it is about.
    entity_id BIGINT NOT NULL,
    copy_id BIGINT,
    outcome TEXT NOT NULL DEFAULT 'pending',
    reason TEXT,
    attempts BIGINT NOT NULL DEFAULT 0,
    retry_at BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant_id, task_id, position),
    FOREIGN KEY (tenant_id, task_id) REFERENCES tasks ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX task_items_pending ON task_items (tenant_id, task_id, retry_at, position) WHERE outcome = 'pending';

CREATE TABLE entity_tags (
    tenant_id BIGINT NOT NULL,
    entity_id BIGINT NOT NULL,
    tag TEXT NOT NULL,
    tag_fold TEXT NOT NULL,
    -- The task that added it, so that an undo leaves older tags alone.
    task_id BIGINT,
    PRIMARY KEY (tenant_id, entity_id, tag_fold),
    FOREIGN KEY (tenant_id, entity_id) REFERENCES entities ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX entity_tags_tag ON entity_tags (tenant_id, tag_fold);

-- Queries that apply their actions to new matches.

CREATE TABLE running_queries (
    tenant_id BIGINT NOT NULL,
    query_id BIGINT NOT NULL,
    owner TEXT NOT NULL,
    -- What was stored before this is not new.
    since BIGINT NOT NULL,
    -- Why it stopped by itself.
    error TEXT,
    PRIMARY KEY (tenant_id, query_id),
    FOREIGN KEY (tenant_id, query_id) REFERENCES queries ON DELETE CASCADE
);

-- What each action has been applied to, so that it never is again.
CREATE TABLE running_matches (
    tenant_id BIGINT NOT NULL,
    query_id BIGINT NOT NULL,
    action BIGINT NOT NULL,
    entity_id BIGINT NOT NULL,
    -- 0 for the entity as a whole.
    copy_id BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, query_id, action, entity_id, copy_id),
    FOREIGN KEY (tenant_id, query_id) REFERENCES running_queries ON DELETE CASCADE
) WITHOUT ROWID;

-- Entities that the running queries have yet to look at.
CREATE TABLE changed_entities (
    tenant_id BIGINT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id BIGINT NOT NULL,
    entity_id BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
) WITHOUT ROWID;
