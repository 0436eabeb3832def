-- Times are Unix milliseconds, and 0 is "none".

-- +goose Up
CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE feeds (
    id              TEXT PRIMARY KEY,
    url             TEXT NOT NULL,
    host            TEXT NOT NULL,
    site            TEXT NOT NULL,
    -- the folded title, or else the host; early in the row, where a search reaches it quickly
    name_key        TEXT NOT NULL DEFAULT '',
    added_at        BIGINT NOT NULL,
    merged_into     TEXT NOT NULL DEFAULT '',
    blocked         BOOLEAN NOT NULL DEFAULT FALSE,
    -- counts writes of entries, so that two writers notice each other
    version         BIGINT NOT NULL DEFAULT 0,

    status          TEXT NOT NULL DEFAULT 'idle',
    next_check_at   BIGINT NOT NULL DEFAULT 0,
    checks          BIGINT NOT NULL DEFAULT 0,
    last_check_id   TEXT NOT NULL DEFAULT '',
    last_checked_at BIGINT NOT NULL DEFAULT 0,
    last_success_at BIGINT NOT NULL DEFAULT 0,
    last_status     BIGINT NOT NULL DEFAULT 0,
    failures        BIGINT NOT NULL DEFAULT 0,
    disallowed      BOOLEAN NOT NULL DEFAULT FALSE,
    quick           BOOLEAN NOT NULL DEFAULT FALSE,
    retry_after     BIGINT NOT NULL DEFAULT 0,
    held_until      BIGINT NOT NULL DEFAULT 0,
    held_reason     TEXT NOT NULL DEFAULT '',
    catch_up_at     BIGINT NOT NULL DEFAULT 0,
    push_until      BIGINT NOT NULL DEFAULT 0,
    posts           BIGINT NOT NULL DEFAULT 0,
    posts_scaled    BOOLEAN NOT NULL DEFAULT FALSE,
    last_post_at    BIGINT NOT NULL DEFAULT 0,
    way             TEXT NOT NULL DEFAULT '',
    way_until       BIGINT NOT NULL DEFAULT 0,
    plain_until     BIGINT NOT NULL DEFAULT 0,
    muted_edits     BOOLEAN NOT NULL DEFAULT FALSE,
    last_error      TEXT NOT NULL DEFAULT '',

    etag            BYTEA,
    last_modified   BYTEA,
    digest          BIGINT NOT NULL DEFAULT 0,
    etag_misses     BIGINT NOT NULL DEFAULT 0,
    run_304         BIGINT NOT NULL DEFAULT 0,
    run_304_since   BIGINT NOT NULL DEFAULT 0,

    title           TEXT NOT NULL DEFAULT '',
    site_url        TEXT NOT NULL DEFAULT '',
    description     TEXT NOT NULL DEFAULT '',
    language        TEXT NOT NULL DEFAULT '',
    self_url        TEXT NOT NULL DEFAULT '',
    hub_url         TEXT NOT NULL DEFAULT '',
    icon_id         TEXT NOT NULL DEFAULT ''
);
CREATE INDEX feeds_by_host ON feeds (host);
CREATE INDEX feeds_by_icon ON feeds (icon_id);
CREATE INDEX feeds_merged ON feeds (merged_into) WHERE merged_into <> '';
CREATE INDEX feeds_not_ok ON feeds (status, id) WHERE status <> 'ok';

-- Every URL that a feed has had, by its hash: PostgreSQL cannot index a long one.
CREATE TABLE feed_urls (
    url_hash TEXT PRIMARY KEY,
    feed_id  TEXT NOT NULL REFERENCES feeds (id) ON DELETE CASCADE
);
CREATE INDEX feed_urls_by_feed ON feed_urls (feed_id);

CREATE TABLE readers (
    id           TEXT PRIMARY KEY,
    plan         TEXT NOT NULL,
    active_until BIGINT NOT NULL
);

CREATE TABLE subscriptions (
    feed_id   TEXT NOT NULL REFERENCES feeds (id) ON DELETE CASCADE,
    reader_id TEXT NOT NULL REFERENCES readers (id) ON DELETE CASCADE,
    title     TEXT NOT NULL DEFAULT '',
    folder    TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (feed_id, reader_id)
);
CREATE INDEX subscriptions_by_reader ON subscriptions (reader_id, feed_id);

CREATE TABLE boosts (
    feed_id   TEXT NOT NULL REFERENCES feeds (id) ON DELETE CASCADE,
    reader_id TEXT NOT NULL, -- empty for the operator
    ends_at   BIGINT NOT NULL,
    PRIMARY KEY (feed_id, reader_id)
);
CREATE INDEX boosts_by_reader ON boosts (reader_id);

CREATE TABLE checks (
    feed_id     TEXT NOT NULL REFERENCES feeds (id) ON DELETE CASCADE,
    number      BIGINT NOT NULL,
    at          BIGINT NOT NULL,
    outcome     TEXT NOT NULL,
    status      BIGINT NOT NULL,
    new_entries BIGINT NOT NULL,
    bytes       BIGINT NOT NULL,
    duration_ms BIGINT NOT NULL,
    via         TEXT NOT NULL,
    error       TEXT NOT NULL,
    PRIMARY KEY (feed_id, number)
);

-- A pruned entry keeps its keys, so that it never comes back as new, and leaves the log (seq is NULL).
CREATE TABLE entries (
    feed_id       TEXT NOT NULL REFERENCES feeds (id) ON DELETE CASCADE,
    id            BIGINT NOT NULL,
    seq           BIGINT,
    guid_key      BIGINT NOT NULL,
    link_key      BIGINT NOT NULL,
    title_key     BIGINT NOT NULL,
    words_key     BIGINT NOT NULL,
    content_key   BIGINT NOT NULL,
    fingerprint   BIGINT NOT NULL,
    edited_on     BIGINT NOT NULL,
    edit_run      BIGINT NOT NULL,
    muted         BOOLEAN NOT NULL,
    posted_at     BIGINT NOT NULL,
    dated         BOOLEAN NOT NULL,
    backfill      BOOLEAN NOT NULL,
    first_seen_at BIGINT NOT NULL,
    logged_at     BIGINT NOT NULL,
    published_at  BIGINT NOT NULL,
    updated_at    BIGINT NOT NULL,
    page_id       TEXT NOT NULL,
    page_image    TEXT NOT NULL,
    guid          TEXT NOT NULL,
    title         TEXT NOT NULL,
    url           TEXT NOT NULL,
    author        TEXT NOT NULL,
    image_url     TEXT NOT NULL,
    categories    TEXT NOT NULL,
    enclosures    TEXT NOT NULL,
    summary       TEXT NOT NULL,
    content_html  TEXT NOT NULL,
    PRIMARY KEY (feed_id, id)
);
CREATE UNIQUE INDEX entries_log ON entries (seq);
CREATE INDEX entries_by_feed ON entries (feed_id, seq);
CREATE INDEX entries_by_guid ON entries (feed_id, guid_key);
CREATE INDEX entries_by_link ON entries (feed_id, link_key);
CREATE INDEX entries_by_title ON entries (feed_id, title_key);
CREATE INDEX entries_by_post ON entries (feed_id, posted_at, dated);
CREATE INDEX entries_awaiting_page ON entries (page_id) WHERE page_id <> '';

-- Sequences commit out of order; a row that writers hold until they commit does not.
CREATE TABLE log_head (seq BIGINT NOT NULL);
INSERT INTO log_head VALUES (0);

CREATE TABLE log_epochs (
    number    BIGINT PRIMARY KEY,
    name      TEXT NOT NULL UNIQUE,
    start_seq BIGINT NOT NULL
);
INSERT INTO log_epochs VALUES (0, 'a', 0);

-- When each workflow must have been heard from, or else be woken.
CREATE TABLE wakeups (
    kind  TEXT NOT NULL,
    id    TEXT NOT NULL,
    at    BIGINT NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (kind, id)
);
CREATE INDEX wakeups_by_time ON wakeups (at);

CREATE TABLE locks (
    name    TEXT PRIMARY KEY,
    ends_at BIGINT NOT NULL
);

CREATE TABLE imports (
    id         TEXT PRIMARY KEY,
    reader_id  TEXT NOT NULL REFERENCES readers (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL
);

CREATE TABLE import_items (
    import_id TEXT NOT NULL REFERENCES imports (id) ON DELETE CASCADE,
    position  BIGINT NOT NULL,
    line      BIGINT NOT NULL,
    url       TEXT NOT NULL,
    feed_id   TEXT NOT NULL,
    error     TEXT NOT NULL,
    PRIMARY KEY (import_id, position)
);

-- Article pages, looked at for their image.
CREATE TABLE pages (
    id         TEXT PRIMARY KEY,
    url        TEXT NOT NULL,
    image_url  TEXT NOT NULL DEFAULT '',
    tries      BIGINT NOT NULL DEFAULT 0,
    next_at    BIGINT NOT NULL DEFAULT 0,
    reason     TEXT NOT NULL DEFAULT '',
    settled_at BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX pages_by_age ON pages (settled_at);

-- An icon that feeds declare, or a site's own; fallback_id leads from the first to the second.
CREATE TABLE icons (
    id          TEXT PRIMARY KEY,
    url         TEXT NOT NULL,
    fallback_id TEXT NOT NULL,
    candidate   BIGINT NOT NULL DEFAULT 0,
    next_at     BIGINT NOT NULL DEFAULT 0,
    fetched_at  BIGINT NOT NULL DEFAULT 0,
    media_type  TEXT NOT NULL DEFAULT '',
    data        BYTEA
);
CREATE INDEX icons_by_fallback ON icons (fallback_id);

-- The static addresses that publishers are told about.
CREATE TABLE addresses (
    address    TEXT PRIMARY KEY,
    first_used BIGINT NOT NULL,
    last_used  BIGINT NOT NULL
);

CREATE TABLE workers (
    id         TEXT PRIMARY KEY,
    pools      TEXT NOT NULL,
    address    TEXT NOT NULL,
    version    TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    seen_at    BIGINT NOT NULL
);
