
-- The brands that the operator has made or edited. A row takes the place of a shipped brand of the same id.
CREATE TABLE brands (
    id TEXT PRIMARY KEY,
    definition TEXT NOT NULL
);

CREATE TABLE brand_hosts (
    host TEXT PRIMARY KEY,
    brand_id TEXT NOT NULL REFERENCES brands ON DELETE CASCADE
);
