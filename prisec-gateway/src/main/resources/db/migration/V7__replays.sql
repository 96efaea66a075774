-- A replay window is the highest number seen and, in missing, a two's-complement integer whose bit n is set while
-- highest - n has not been seen. It is null when there is no gap.

-- Every run of a device's program that has asked for anything that could change the store. Runs are random, so one
-- that was forgotten could not be told from a new one: they go only with their link. battery is 255 when unknown.
CREATE TABLE IF NOT EXISTS runs (
    link    BIGINT NOT NULL,
    run     BIGINT NOT NULL,
    highest BIGINT NOT NULL,
    missing BYTEA,
    battery SMALLINT NOT NULL,
    PRIMARY KEY (link, run)
);
INSERT INTO runs (link, run, highest, battery)
SELECT link, run, MAX(highest), 255
FROM (SELECT link, run, highest FROM registrations
      UNION ALL
      SELECT request_link, request_run, request_sequence FROM message_keys) AS seen
WHERE link IN (SELECT number FROM links) AND NOT EXISTS (SELECT 1 FROM runs)
GROUP BY link, run;

-- What the gateway has opened on a reader's behalf.
CREATE TABLE IF NOT EXISTS opened_counters (
    key_id  BIGINT NOT NULL,
    reader  VARCHAR(64) NOT NULL,
    highest BIGINT NOT NULL,
    missing BYTEA,
    PRIMARY KEY (key_id, reader)
);

-- The retained messages that have come over CoAP.
CREATE TABLE IF NOT EXISTS retained_counters (
    key_id  BIGINT NOT NULL,
    topic   VARCHAR NOT NULL,
    highest BIGINT NOT NULL,
    PRIMARY KEY (key_id, topic)
);

-- For each topic, the retained envelopes that /seal has handed out and CoAP may still take, with the key of the last.
CREATE TABLE IF NOT EXISTS pending_seals (
    topic  VARCHAR PRIMARY KEY,
    key_id BIGINT NOT NULL,
    seals  BYTEA NOT NULL
);
CREATE INDEX IF NOT EXISTS pending_seals_by_key ON pending_seals (key_id);

-- Nothing is known of the retained messages under the keys in use, so those retire now.
UPDATE message_keys
SET retires_at = LEAST(retires_at, CAST(FLOOR(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP)) AS BIGINT) * 1000), due_at = 0
WHERE state = 'ACTIVE' AND channel_version IN (SELECT version FROM channel_versions WHERE document LIKE '%"kind":"state"%');

-- The keys of state channels that were asked for over MQTT.
CREATE TABLE IF NOT EXISTS mqtt_keys (
    key_id BIGINT PRIMARY KEY
);
