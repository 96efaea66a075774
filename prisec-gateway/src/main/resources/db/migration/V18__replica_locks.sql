-- Both are used only where gateways share a database.

-- What each of the latest commits has made stale in the other gateways' caches. generation is the counter of that name.
CREATE TABLE IF NOT EXISTS recent_commits (
    generation BIGINT PRIMARY KEY,
    stale      VARCHAR NOT NULL
);

-- Numbers the keys that gateways issue side by side. One that holds the whole site sets it to the last key id.
CREATE SEQUENCE IF NOT EXISTS key_ids MINVALUE 0;
