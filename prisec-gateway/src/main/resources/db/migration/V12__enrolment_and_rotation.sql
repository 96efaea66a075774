-- stage is CURRENT, UNCONFIRMED, NEXT or FORMER. Of a device's links, exactly one is at one of the first two.
ALTER TABLE links ADD COLUMN IF NOT EXISTS stage VARCHAR(16) DEFAULT 'CURRENT' NOT NULL;
ALTER TABLE links DROP CONSTRAINT IF EXISTS links_by_device;
CREATE INDEX IF NOT EXISTS links_of_device ON links (device);

-- profile_source is GIVEN, AWAITED or REPORTED. While it is AWAITED, the profile is "auto".
ALTER TABLE devices ADD COLUMN IF NOT EXISTS profile_source VARCHAR(16) DEFAULT 'GIVEN' NOT NULL;

-- Each device's latest enrolment code. Only its SHA-256 is kept, and only until it is used or its token is revoked.
-- It counts only in the epoch that it was issued in. token is the id of the token or the person that issued it.
-- link is the number of the credentials that it was exchanged for.
CREATE TABLE IF NOT EXISTS enrolments (
    device     VARCHAR(64) PRIMARY KEY,
    code_hash  BYTEA,
    epoch      BIGINT NOT NULL,
    token      VARCHAR(64) NOT NULL,
    issued_by  VARCHAR NOT NULL,
    issued_at  BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    used_at    BIGINT,
    used_from  VARCHAR,
    link       BIGINT
);
CREATE INDEX IF NOT EXISTS enrolments_by_code ON enrolments (code_hash);
