ALTER TABLE devices ADD COLUMN IF NOT EXISTS report_topic VARCHAR;

-- The newest report taken on each link. Here a run has its top bit flipped, so that signed order is the protocol's.
CREATE TABLE IF NOT EXISTS newest_reports (
    link     BIGINT PRIMARY KEY,
    run      BIGINT NOT NULL,
    sequence BIGINT NOT NULL
);

-- Reports that have been sealed, and that the broker is not known to have. A run is kept as above.
CREATE TABLE IF NOT EXISTS unpublished_reports (
    link     BIGINT NOT NULL,
    run      BIGINT NOT NULL,
    sequence BIGINT NOT NULL,
    envelope BYTEA NOT NULL,
    PRIMARY KEY (link, run, sequence)
);
