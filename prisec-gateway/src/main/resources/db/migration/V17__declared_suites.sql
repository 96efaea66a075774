-- The suites that the device's client has declared. Null until it does, and empty if it has none that are known here.
-- declared_run is the run that declared them, and declared_shared says that programs with other suites share the link.
ALTER TABLE links ADD COLUMN IF NOT EXISTS declared_suites VARCHAR;
ALTER TABLE links ADD COLUMN IF NOT EXISTS declared_run BIGINT DEFAULT 0 NOT NULL;
ALTER TABLE links ADD COLUMN IF NOT EXISTS declared_shared BOOLEAN DEFAULT FALSE NOT NULL;

-- Those of its suites that the client has only for devices with no better.
ALTER TABLE links ADD COLUMN IF NOT EXISTS slow_suites VARCHAR DEFAULT '' NOT NULL;
ALTER TABLE readerships ADD COLUMN IF NOT EXISTS slow_suites VARCHAR DEFAULT '' NOT NULL;
