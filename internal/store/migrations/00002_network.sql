-- +goose Up
-- The operator's settings. A domain covers its subdomains; a rate of 0 is "as usual".
CREATE TABLE domains (
    domain              TEXT PRIMARY KEY,
    blocked             BOOLEAN NOT NULL DEFAULT FALSE,
    requests_per_second DOUBLE PRECISION NOT NULL DEFAULT 0
);

-- Counts changes of domains, so that a process knows when its copies in memory are out of date.
CREATE TABLE domains_version (version BIGINT NOT NULL);
INSERT INTO domains_version VALUES (1);

CREATE TABLE robots (
    origin     TEXT PRIMARY KEY,
    host       TEXT NOT NULL,
    status     BIGINT NOT NULL,
    error      TEXT NOT NULL,
    fetched_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    good_at    BIGINT NOT NULL,
    body       BYTEA
);

-- The state of package pace, as JSON: of a site, or of a host with a crawl-delay.
CREATE TABLE pace (
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    state      TEXT NOT NULL,
    PRIMARY KEY (kind, name)
);

-- Redirect chains that wait for a turn at their next host.
CREATE TABLE detours (
    id         TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL,
    chain      TEXT NOT NULL
);
