-- Commits that wrote are numbered in order. Each writing connection has a random id, and a row with its last commit.
-- Nobody else raises that row, so a copy that lacks a commit still shows it after others have written on.
-- Rows are never deleted: the high-water mark of a gateway that has long been stopped may name any of them.
CREATE TABLE IF NOT EXISTS last_commits (
    session_id BIGINT PRIMARY KEY,
    number     BIGINT NOT NULL
);
