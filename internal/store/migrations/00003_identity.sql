-- +goose Up
CREATE TABLE bot_profile (
    id         BIGINT PRIMARY KEY CHECK (id = 1),
    name       TEXT NOT NULL,
    public_url TEXT NOT NULL,
    contact    TEXT NOT NULL
);

CREATE TABLE signing_keys (
    generation BIGINT PRIMARY KEY,
    seed       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    signs_from BIGINT NOT NULL
);
