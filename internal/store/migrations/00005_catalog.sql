-- +goose Up

-- The Discover catalogue. The keys and words are folded by the program, so both databases ignore case alike.
CREATE TABLE catalog (
    feed_id      TEXT PRIMARY KEY REFERENCES feeds (id) ON DELETE CASCADE,
    title        TEXT NOT NULL,
    description  TEXT NOT NULL,
    category     TEXT NOT NULL,
    language     TEXT NOT NULL,
    vetted_at    BIGINT NOT NULL,
    title_key    TEXT NOT NULL,
    category_key TEXT NOT NULL,
    words        TEXT NOT NULL
);
-- A search reads this index alone, in the order of its results.
CREATE INDEX catalog_search ON catalog (title_key, feed_id, category_key, words);
CREATE INDEX catalog_by_category ON catalog (category_key, category);
