CREATE TABLE maxpay_journal_schema (version INTEGER NOT NULL);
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
INSERT INTO maxpay_journal VALUES ('\xd3cd4cd341478eef55712f48dabe867728c3e44a9a37068544073ea6e4cf9145', '\x687474703a2f2f3132372e302e302e313a38303830', '\x646973747269627569646f72612d64656d6f', '\x6572702d64656d6f2d7472616e736665722dc39131', 'done', '\x504f5354202f7472616e7366657273', 'abababababababababababababababababababababababababababababababab', 'cdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcd', 1772443800123456, 1772443801123456, 201, '\x7b226964223a3132337d', 2, 1772443860123456);
INSERT INTO maxpay_journal VALUES ('\x8923f416e32dcad680bbe07390b7aef899fd177ac14a379f055f43b6333ab9ad', '\x687474703a2f2f3132372e302e302e313a38303830', '\x646973747269627569646f72612d64656d6f', '\x6572702d64656d6f2d7472616e736665722d32', 'in-doubt', '\x504f5354202f7472616e7366657273', 'abababababababababababababababababababababababababababababababab', 'cdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcd', 1772443800123456, 1772443801123456, 0, NULL, 1, 1772443860123456);
