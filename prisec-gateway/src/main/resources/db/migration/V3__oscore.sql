-- number is the device's Sender ID. master_secret is wrapped under the master key.
-- The replay window is the highest sequence number taken, -1 at first, and in recent bit n stands for highest - n.
CREATE TABLE IF NOT EXISTS oscore_contexts (
    number        BIGINT PRIMARY KEY,
    device        VARCHAR(64) NOT NULL,
    suite         SMALLINT NOT NULL,
    master_secret BYTEA NOT NULL,
    master_salt   BYTEA NOT NULL,
    highest       BIGINT NOT NULL,
    recent        BIGINT NOT NULL,
    seen_at       BIGINT NOT NULL,
    CONSTRAINT oscore_contexts_by_device UNIQUE (device)
);
