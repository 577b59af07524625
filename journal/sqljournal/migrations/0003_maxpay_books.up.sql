-- +goose Up

-- The column books is a digest of the base URL and the company.
--
-- Two constraints keep runs apart. An account's entries are numbered, so only one
-- of the runs that planned on the same entries can add the next. And no deposit,
-- document or certificate can be used for more than its amount.
CREATE TABLE maxpay_books (
	books       BYTEA NOT NULL PRIMARY KEY,
	base_url    BYTEA NOT NULL,
	company     BYTEA NOT NULL,
	last_cursor BIGINT NOT NULL
);

CREATE TABLE maxpay_book_entries (
	books        BYTEA NOT NULL,
	account_id   BIGINT NOT NULL,
	number       BIGINT NOT NULL,
	entry_cursor BIGINT NOT NULL,
	body         TEXT NOT NULL,
	PRIMARY KEY (books, account_id, number),
	UNIQUE (books, entry_cursor)
);

CREATE TABLE maxpay_book_items (
	books       BYTEA NOT NULL,
	kind        TEXT NOT NULL,
	item        TEXT NOT NULL,
	account_id  BIGINT NOT NULL,
	used_cents  BIGINT NOT NULL,
	total_cents BIGINT NOT NULL,
	PRIMARY KEY (books, kind, item),
	CHECK (used_cents BETWEEN 0 AND total_cents)
);

CREATE TABLE maxpay_book_facts (
	books      BYTEA NOT NULL,
	account_id BIGINT NOT NULL,
	kind       TEXT NOT NULL,
	subject_id BIGINT NOT NULL,
	number     BIGINT NOT NULL,
	noted      BIGINT NOT NULL,
	PRIMARY KEY (books, account_id, kind, subject_id)
);

-- This fails unless the journal is at version 2, so that no file is passed over.
UPDATE maxpay_journal_schema SET version = CASE version WHEN 2 THEN 3 END;
