package main

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

const (
	// jobTimeout covers a call's attempts, and its wait for the attempt of a killed worker.
	jobTimeout = 2 * time.Minute
	// rescueAfter is when River runs a killed worker's job again.
	rescueAfter      = 5 * time.Minute
	workersPerTenant = 20
)

// erp is one process of the service.
type erp struct {
	pool *pgxpool.Pool
	jobs *river.Client[pgx.Tx]
	// clients has one for each tenant, by its Company.
	clients map[string]*maxpay.Client
}

// newERP returns a service that can enqueue jobs. It works them once e.jobs is started.
func newERP(ctx context.Context, pool *pgxpool.Pool, tenants []maxpay.Config) (*erp, error) {
	journal, err := sqljournal.Open(ctx, stdlib.OpenDBFromPool(pool))
	if err != nil {
		return nil, err
	}

	e := &erp{pool: pool, clients: map[string]*maxpay.Client{}}
	queues := map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1}}
	for _, cfg := range tenants {
		cfg.Journal = journal
		e.clients[cfg.Company], err = maxpay.New(cfg)
		if err != nil {
			return nil, fmt.Errorf("tenant %q: %w", cfg.Company, err)
		}
		// With a queue each, a tenant that is waiting out a rate limit holds up no other.
		queues[cfg.Company] = river.QueueConfig{MaxWorkers: workersPerTenant}
	}

	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(e.sendInvoice))
	river.AddWorker(workers, river.WorkFunc(e.sendPayment))
	river.AddWorker(workers, river.WorkFunc(e.sweep))
	e.jobs, err = river.NewClient(riverpgxv5.New(pool), &river.Config{
		Queues:               queues,
		Workers:              workers,
		PeriodicJobs:         []*river.PeriodicJob{sweepEveryMinute()},
		JobTimeout:           jobTimeout,
		RescueStuckJobsAfter: rescueAfter,
		SoftStopTimeout:      20 * time.Second,
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

func (e *erp) client(tenant string) (*maxpay.Client, error) {
	client, ok := e.clients[tenant]
	if !ok {
		return nil, fmt.Errorf("there is no tenant %q", tenant)
	}
	return client, nil
}

//go:embed schema.sql
var schema string

// migrate creates River's tables and the ERP's. The journal creates its own.
func migrate(ctx context.Context, pool *pgxpool.Pool) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), nil)
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	_, err = pool.Exec(ctx, schema)
	return err
}
