-- +goose Up
-- The Retry-After that refused a first add or a vetting, when there may be no feed to hold it.
CREATE TABLE pauses (
    url_hash   TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
