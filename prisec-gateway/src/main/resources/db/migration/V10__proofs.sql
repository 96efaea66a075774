-- form is 0 for a plain key, 1 for a proven one, and 2 for one that is also signed. A proven key's material is followed by
-- its origin, and the two are wrapped as one. Its age counts from minted_at + age_offset on the clock of ages.
ALTER TABLE message_keys ADD COLUMN IF NOT EXISTS form SMALLINT DEFAULT 0 NOT NULL;
ALTER TABLE message_keys ADD COLUMN IF NOT EXISTS slots SMALLINT DEFAULT 0 NOT NULL;
ALTER TABLE message_keys ADD COLUMN IF NOT EXISTS sealed_by VARCHAR(16) DEFAULT 'DEVICE' NOT NULL;
ALTER TABLE message_keys ADD COLUMN IF NOT EXISTS age_offset BIGINT DEFAULT 0 NOT NULL;

-- Which issue of credentials has each slot of a key. A row goes only with its key.
CREATE TABLE IF NOT EXISTS slot_owners (
    key_id BIGINT NOT NULL,
    slot   SMALLINT NOT NULL,
    link   BIGINT NOT NULL,
    PRIMARY KEY (key_id, slot)
);

-- The bits of the device's last WRITE, READ or LISTEN. Null before the first.
ALTER TABLE links ADD COLUMN IF NOT EXISTS abilities SMALLINT;

-- frame_bytes is null until the reader has asked for messages as a client that has proofs.
ALTER TABLE readerships ADD COLUMN IF NOT EXISTS frame_bytes INTEGER;
ALTER TABLE readerships ADD COLUMN IF NOT EXISTS verifies_signatures BOOLEAN DEFAULT FALSE NOT NULL;

-- The newest retained value and the newest will that the gateway has opened on each topic for a reader.
-- sealed_at is on the clock of ages. A row goes with its key.
CREATE TABLE IF NOT EXISTS newest_opened (
    reader    VARCHAR(64) NOT NULL,
    topic     VARCHAR NOT NULL,
    type      VARCHAR(16) NOT NULL,
    key_id    BIGINT NOT NULL,
    counter   BIGINT NOT NULL,
    sealed_at BIGINT NOT NULL,
    PRIMARY KEY (reader, topic, type)
);
CREATE INDEX IF NOT EXISTS newest_opened_by_key ON newest_opened (key_id);
