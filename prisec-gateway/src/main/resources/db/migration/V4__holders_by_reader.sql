-- Finds the keys that a departing reader holds without a pass over all the keys of a channel.
CREATE INDEX IF NOT EXISTS holders_by_reader ON holders (reader);
