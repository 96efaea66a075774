-- The unpublished reports become a queue, in the order of place. Rows from before have place 0, no time and no frame.
ALTER TABLE unpublished_reports ADD COLUMN IF NOT EXISTS place BIGINT DEFAULT 0 NOT NULL;
ALTER TABLE unpublished_reports ADD COLUMN IF NOT EXISTS stored_at BIGINT DEFAULT 0 NOT NULL;
ALTER TABLE unpublished_reports ADD COLUMN IF NOT EXISTS device VARCHAR(64) DEFAULT '' NOT NULL;
ALTER TABLE unpublished_reports ADD COLUMN IF NOT EXISTS topic VARCHAR DEFAULT '' NOT NULL;
-- As the node sent it, sealed under its link key.
ALTER TABLE unpublished_reports ADD COLUMN IF NOT EXISTS frame BYTEA;
ALTER TABLE unpublished_reports ALTER COLUMN envelope DROP NOT NULL;

UPDATE unpublished_reports r SET device = COALESCE((SELECT l.device FROM links l WHERE l.number = r.link), '')
    WHERE device = '';
UPDATE unpublished_reports r SET topic = COALESCE((SELECT d.report_topic FROM devices d WHERE d.id = r.device), '')
    WHERE topic = '';

CREATE INDEX IF NOT EXISTS unpublished_reports_in_order ON unpublished_reports (place, link, run, sequence);

-- Until ends_at, only this gateway process publishes the link's reports. Publisher 0 is none: the link is pausing.
CREATE TABLE IF NOT EXISTS report_claims (
    link      BIGINT PRIMARY KEY,
    publisher BIGINT NOT NULL,
    ends_at   BIGINT NOT NULL
);
