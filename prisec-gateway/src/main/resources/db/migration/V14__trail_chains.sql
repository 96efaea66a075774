-- The event's category, the event before it in that category, and a MAC of those and of every other column.
-- Null only until the first start with the master key, which tags the events that are already here.
ALTER TABLE events ADD COLUMN IF NOT EXISTS chain_tag BYTEA;

-- The gateway numbers events itself, so that a rolled-back transaction leaves no gap.
ALTER TABLE events ALTER COLUMN id DROP IDENTITY;

-- Where each category's chain begins and ends, and a MAC of that. One row.
CREATE TABLE IF NOT EXISTS trail_head (
    id    SMALLINT PRIMARY KEY,
    state BYTEA NOT NULL,
    mac   BYTEA NOT NULL
);

-- The key that tagged the events up to last_event, when the master key was changed. material is wrapped under the master key.
CREATE TABLE IF NOT EXISTS earlier_trail_keys (
    last_event BIGINT PRIMARY KEY,
    material   BYTEA NOT NULL
);
