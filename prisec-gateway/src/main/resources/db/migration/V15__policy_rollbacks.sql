-- The version that a rollback saved again. Null for any other save.
ALTER TABLE policies ADD COLUMN IF NOT EXISTS rollback_of BIGINT;
