-- +goose Up

CREATE TABLE maxpay_journal_schema (version INTEGER NOT NULL);

-- Callers' strings are bytes because PostgreSQL's text refuses NUL and invalid
-- UTF-8. Times are microseconds since 1970.
CREATE TABLE maxpay_journal (
	id                BYTEA NOT NULL PRIMARY KEY,
	base_url          BYTEA NOT NULL,
	company           BYTEA NOT NULL,
	idem_key          BYTEA NOT NULL,
	state             TEXT NOT NULL,
	operation         BYTEA NOT NULL,
	body_digest       TEXT NOT NULL,
	credential_digest TEXT NOT NULL,
	first_sent        BIGINT NOT NULL,
	updated           BIGINT NOT NULL,
	status            INTEGER NOT NULL,
	result            BYTEA,
	version           BIGINT NOT NULL,
	in_flight_until   BIGINT NOT NULL
);

CREATE INDEX maxpay_journal_in_doubt ON maxpay_journal (first_sent) WHERE state = 'in-doubt';

INSERT INTO maxpay_journal_schema VALUES (1);
