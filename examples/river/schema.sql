-- Where a row stands with Max Pay.
CREATE TYPE maxpay_state AS ENUM (
    'queued',  -- nothing has been sent
    'sending', -- it may be stored, and its job is still trying
    'stored',  -- it is stored once, as maxpay_id
    'refused', -- its job stored nothing: correct what problem says
    'review'   -- it may be stored, and its job has stopped: a person has to check
);

CREATE TABLE invoices (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant       text NOT NULL,
    account_id   bigint NOT NULL,
    legal_number text NOT NULL,
    amount       numeric(15, 2) NOT NULL,
    issue_date   date NOT NULL,
    due_date     date,

    state        maxpay_state NOT NULL DEFAULT 'queued',
    tries        integer NOT NULL DEFAULT 0,
    job_id       bigint,
    maxpay_id    bigint,
    problem      text,
    UNIQUE (tenant, legal_number)
);

CREATE TABLE payments (
    id                bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant            text NOT NULL,
    source_account_id bigint NOT NULL,
    supplier_alias    text NOT NULL,
    amount            numeric(15, 2) NOT NULL,

    state             maxpay_state NOT NULL DEFAULT 'queued',
    tries             integer NOT NULL DEFAULT 0,
    job_id            bigint,
    maxpay_id         bigint,
    problem           text
);

CREATE INDEX ON invoices (state) WHERE state <> 'stored';
CREATE INDEX ON payments (state) WHERE state <> 'stored';
