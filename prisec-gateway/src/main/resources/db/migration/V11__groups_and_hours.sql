CREATE TABLE IF NOT EXISTS user_groups (
    id VARCHAR(64) PRIMARY KEY
);

CREATE TABLE IF NOT EXISTS group_members (
    group_id VARCHAR(64) NOT NULL,
    user_id  VARCHAR(64) NOT NULL,
    PRIMARY KEY (group_id, user_id)
);
CREATE INDEX IF NOT EXISTS group_members_by_user ON group_members (user_id);

-- Both are null until they are set. The holidays are dates, parted by spaces.
ALTER TABLE environments ADD COLUMN IF NOT EXISTS time_zone VARCHAR(64);
ALTER TABLE environments ADD COLUMN IF NOT EXISTS holidays VARCHAR;

-- The hours of level and of standing_below, such as 'mon fri 08:00-18:00'. Empty for all hours.
ALTER TABLE presences ADD COLUMN IF NOT EXISTS hours VARCHAR DEFAULT '' NOT NULL;
ALTER TABLE presences ADD COLUMN IF NOT EXISTS hours_below VARCHAR DEFAULT '' NOT NULL;

-- What the row gave when keys last followed it, which is null outside its hours, and when that may next change.
ALTER TABLE presences ADD COLUMN IF NOT EXISTS reviewed_level VARCHAR(16);
ALTER TABLE presences ADD COLUMN IF NOT EXISTS review_at BIGINT DEFAULT 9223372036854775807 NOT NULL;
UPDATE presences SET reviewed_level = level;
CREATE INDEX IF NOT EXISTS presences_by_review ON presences (review_at);
