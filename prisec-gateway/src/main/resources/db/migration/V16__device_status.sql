-- Times are 0 if there is none, and the battery is -1 if it is unknown. A row can be five minutes behind.
CREATE TABLE IF NOT EXISTS device_status (
    device            VARCHAR(64) PRIMARY KEY,
    last_seen         BIGINT NOT NULL,
    last_failed_login BIGINT NOT NULL,
    battery           SMALLINT NOT NULL
);
