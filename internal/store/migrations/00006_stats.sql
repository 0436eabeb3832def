-- +goose Up

-- What the whole fleet did, a row a minute. late_n counts the scheduled checks in a band of lateness.
CREATE TABLE stats (
    start_at    BIGINT PRIMARY KEY,
    updated     BIGINT NOT NULL,
    unchanged   BIGINT NOT NULL,
    failed      BIGINT NOT NULL,
    disallowed  BIGINT NOT NULL,
    new_entries BIGINT NOT NULL,
    bytes       BIGINT NOT NULL,
    holds       BIGINT NOT NULL,
    late_0      BIGINT NOT NULL,
    late_1      BIGINT NOT NULL,
    late_2      BIGINT NOT NULL,
    late_3      BIGINT NOT NULL,
    late_4      BIGINT NOT NULL,
    late_5      BIGINT NOT NULL
);

-- The dashboard lists feeds by name. The check of a healthy feed writes to neither index.
CREATE INDEX feeds_by_name ON feeds (name_key, id, host) WHERE merged_into = '';
CREATE INDEX feeds_not_ok_by_name ON feeds (status, name_key, id, host) WHERE merged_into = '' AND status <> 'ok';
