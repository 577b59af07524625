-- +goose Up

ALTER TABLE maxpay_journal ADD COLUMN first_sent_by_server BIGINT;
ALTER TABLE maxpay_journal ADD COLUMN first_sent_by_journal BIGINT;
ALTER TABLE maxpay_journal ADD COLUMN last_attempt BIGINT;
ALTER TABLE maxpay_journal ADD COLUMN last_attempt_by_server BIGINT;
ALTER TABLE maxpay_journal ADD COLUMN last_attempt_by_journal BIGINT;
ALTER TABLE maxpay_journal ADD COLUMN key_may_be_lost BOOLEAN NOT NULL DEFAULT FALSE;

-- This fails unless the journal is at version 1, so that no file is passed over.
UPDATE maxpay_journal_schema SET version = CASE version WHEN 1 THEN 2 END;
