-- Null for a token that never expires, and for one that has not been used.
ALTER TABLE tokens ADD COLUMN IF NOT EXISTS expires_at BIGINT;
ALTER TABLE tokens ADD COLUMN IF NOT EXISTS last_used_at BIGINT;

-- A console session is a token with these two: the person's id, and a digest of the settings that gave it its scopes.
ALTER TABLE tokens ADD COLUMN IF NOT EXISTS person VARCHAR(64);
ALTER TABLE tokens ADD COLUMN IF NOT EXISTS granted_under VARCHAR(64);
