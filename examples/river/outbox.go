package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// table has the columns tenant, state, tries, job_id, maxpay_id and problem.
type table string

const (
	invoices table = "invoices"
	payments table = "payments"
)

// sql puts the table's name in a statement.
func (t table) sql(statement string) string { return fmt.Sprintf(statement, t) }

// row is an invoice or a payment.
type row struct {
	table table
	id    int64
}

const recordTimeout = 5 * time.Second

// enqueue adds a row's job to its tenant's queue.
func (e *erp) enqueue(ctx context.Context, tx pgx.Tx, tenant string, r row, args river.JobArgs) error {
	if _, err := e.client(tenant); err != nil {
		return err // no worker would ever take the job
	}
	inserted, err := e.jobs.InsertTx(ctx, tx, args, &river.InsertOpts{Queue: tenant})
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, r.table.sql(`UPDATE %s SET job_id = $2 WHERE id = $1`), r.id, inserted.Job.ID)
	return err
}

// send runs ensure with the client of the row's tenant, records the result in the row, and answers River.
func (e *erp) send(ctx context.Context, job *rivertype.JobRow, r row, ensure func(*maxpay.Client) (maxpayID *int64, err error)) error {
	// The row says "sending" before anything is, since a killed worker records nothing.
	var tenant string
	var tries int
	err := e.pool.QueryRow(ctx, r.table.sql(`
		UPDATE %s SET state = 'sending', tries = tries + 1
		WHERE id = $1 AND state <> 'stored' RETURNING tenant, tries`), r.id).Scan(&tenant, &tries)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil // an earlier try stored it
	}
	if err != nil {
		return err
	}
	client, err := e.client(tenant)
	if err != nil {
		return err
	}

	maxpayID, callErr := ensure(client)
	next, answer := decide(callErr, job, tries)
	if err := e.record(ctx, r, next, maxpayID, callErr); err != nil {
		// River must retry, so that no job ends with a result that its row lacks.
		return errors.Join(err, callErr)
	}
	return answer
}

func (e *erp) record(ctx context.Context, r row, next state, maxpayID *int64, callErr error) error {
	// The call may have failed because the job's context ended.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	var problem *string
	if callErr != nil {
		problem = new(callErr.Error())
	}
	_, err := e.pool.Exec(ctx, r.table.sql(`
		UPDATE %s SET state = $2, maxpay_id = $3, problem = $4
		WHERE id = $1 AND state <> 'stored'`), r.id, next, maxpayID, problem)
	return err
}

type sweepJob struct{}

func (sweepJob) Kind() string { return "maxpay_sweep" }

func sweepEveryMinute() *river.PeriodicJob {
	newJob := func() (river.JobArgs, *river.InsertOpts) { return sweepJob{}, nil }
	return river.NewPeriodicJob(river.PeriodicInterval(time.Minute), newJob, &river.PeriodicJobOpts{RunOnStart: true})
}

// sweep marks the rows whose job ended without recording a result: it was killed
// or panicked on its last attempt, or somebody cancelled or deleted it.
func (e *erp) sweep(ctx context.Context, _ *river.Job[sweepJob]) error {
	for _, t := range []table{invoices, payments} {
		_, err := e.pool.Exec(ctx, t.sql(`
			UPDATE %s SET state = 'review', problem = concat_ws(': ', 'its job ended with no result', problem)
			WHERE state IN ('queued', 'sending')
			AND NOT EXISTS (SELECT FROM river_job WHERE river_job.id = job_id AND finalized_at IS NULL)`))
		if err != nil {
			return err
		}
	}
	return nil
}
