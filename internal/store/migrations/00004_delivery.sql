-- +goose Up
-- Subscriptions at WebSub hubs. One outlives a purged feed until the hub has been told, so it has no foreign key.
CREATE TABLE leases (
    token        TEXT PRIMARY KEY,
    feed_id      TEXT NOT NULL,
    hub_url      TEXT NOT NULL,
    topic        TEXT NOT NULL,
    public_url   TEXT NOT NULL,
    secret       TEXT NOT NULL,
    state        TEXT NOT NULL,
    ends_at      BIGINT NOT NULL,
    next_at      BIGINT NOT NULL,
    asked        BOOLEAN NOT NULL,
    tries        BIGINT NOT NULL,
    last_error   TEXT NOT NULL,
    last_push_at BIGINT NOT NULL,
    checks_until BIGINT NOT NULL
);
CREATE INDEX leases_by_feed ON leases (feed_id);

CREATE TABLE webhooks (
    id              TEXT PRIMARY KEY,
    url             TEXT NOT NULL,
    secret          TEXT NOT NULL,
    created_at      BIGINT NOT NULL,
    position        BIGINT NOT NULL,
    batch_end       BIGINT NOT NULL DEFAULT 0,
    last_success_at BIGINT NOT NULL DEFAULT 0,
    failures        BIGINT NOT NULL DEFAULT 0,
    last_error      TEXT NOT NULL DEFAULT '',
    retry_at        BIGINT NOT NULL DEFAULT 0
);
