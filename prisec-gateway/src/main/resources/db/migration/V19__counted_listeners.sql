-- The implementation that the device's client has reported, as its byte on the wire. 0 stands for none.
ALTER TABLE links ADD COLUMN IF NOT EXISTS implementation SMALLINT DEFAULT 0 NOT NULL;

-- The listeners whose costs count in the choice of a channel's suites. A row outlasts its readership until counts_until.
-- calibrated_device repeats the device's id if it has a calibration of its own, so that it is grouped with no other.
CREATE TABLE IF NOT EXISTS counted_listeners (
    channel           VARCHAR(64) NOT NULL,
    device            VARCHAR(64) NOT NULL,
    profile           VARCHAR NOT NULL,
    low_battery       BOOLEAN NOT NULL,
    calibrated_device VARCHAR(64),
    counts_until      BIGINT NOT NULL,
    PRIMARY KEY (channel, device, profile, low_battery)
);
CREATE INDEX IF NOT EXISTS counted_listeners_by_end ON counted_listeners (counts_until);

ALTER TABLE links DROP COLUMN IF EXISTS slow_suites;
ALTER TABLE readerships DROP COLUMN IF EXISTS slow_suites;
