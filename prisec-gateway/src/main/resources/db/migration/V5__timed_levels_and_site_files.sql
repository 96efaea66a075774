-- The standing level under a timed one, which counts again at ends_at. Null if there is none.
ALTER TABLE presences ADD COLUMN IF NOT EXISTS standing_below VARCHAR(16);

-- The owners that a token with the scope enrol may name, parted by spaces, or *. Null for none.
ALTER TABLE tokens ADD COLUMN IF NOT EXISTS owners VARCHAR;

-- Keys below next_key_id that name this id were meant for a device that has been deleted.
CREATE TABLE IF NOT EXISTS deleted_devices (
    id          VARCHAR(64) PRIMARY KEY,
    next_key_id BIGINT NOT NULL
);

-- What each site file had when it was last applied. A row is deleted with the entry that it names.
-- kind is POLICY, ENVIRONMENT, DEVICE, CHANNEL, USER_LEVEL or DEVICE_LEVEL. Only levels have an environment.
-- Of the files that have an entry, the one that applied it last is the latest.
CREATE TABLE IF NOT EXISTS site_entries (
    kind        VARCHAR(16) NOT NULL,
    id          VARCHAR(64) NOT NULL,
    environment VARCHAR(64) NOT NULL,
    file        VARCHAR NOT NULL,
    latest      BOOLEAN NOT NULL,
    PRIMARY KEY (kind, id, environment, file)
);
CREATE INDEX IF NOT EXISTS site_entries_by_file ON site_entries (file);
