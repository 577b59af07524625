package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// accountsAtOnce is enough to fill a limit of 100 requests a second, at 80 ms each.
const accountsAtOnce = 8

// Run reconciles every account of the company, from the server's whole history.
//
// An account that fails does not stop the others. The result then has what was
// done, beside an error, and the next run does the rest. It is never nil.
func (r *Reconciler) Run(ctx context.Context, opts Options) (*Result, error) {
	j := r.newJob(opts)
	accounts, err := r.readAccounts(ctx, maxpay.AccountActive, maxpay.AccountDisabled)
	if err != nil {
		return j.result(nil, false), err
	}
	if err := j.loadBooks(ctx); err != nil {
		return j.result(nil, false), err
	}
	snapshots, readErr := r.readCompany(ctx, accounts, opts.Progress)
	for _, s := range snapshots {
		j.retentions.add(s.documents)
	}

	outcomes := make([]accountOutcome, len(snapshots))
	err = forEach(ctx, len(snapshots), StageApplying, opts.Progress, func(i int) (err error) {
		outcomes[i], err = j.reconcile(ctx, snapshots[i])
		return accountError(snapshots[i].account.ID, err)
	})
	err = errors.Join(readErr, err)
	result := j.result(outcomes, err == nil)
	j.announceNewBooks(result, outcomes)
	if err == nil && j.booksAreNew {
		err = j.storeCompanyFact(ctx, factAnnounced, r.client.Now())
	}
	return result, err
}

// RunAccount is [Reconciler.Run] for one account.
func (r *Reconciler) RunAccount(ctx context.Context, accountID int64, opts Options) (*Result, error) {
	return r.newJob(opts).runAccount(ctx, accountID)
}

func (j *job) runAccount(ctx context.Context, accountID int64) (*Result, error) {
	account, err := j.client.Accounts.GetWithOwner(ctx, accountID)
	if err != nil {
		return j.result(nil, false), accountError(accountID, err)
	}
	if err := j.loadBooks(ctx); err != nil {
		return j.result(nil, false), err
	}
	s, err := j.readAccount(ctx, account, j.clients)
	if err != nil {
		return j.result(nil, false), accountError(accountID, err)
	}
	if err := j.readRetentions(ctx, s); err != nil {
		return j.result(nil, false), accountError(accountID, err)
	}
	if j.Progress != nil {
		j.Progress(Progress{StageReading, 1, 1})
	}
	outcome, err := j.reconcile(ctx, s)
	if j.Progress != nil {
		j.Progress(Progress{StageApplying, 1, 1})
	}
	return j.result([]accountOutcome{outcome}, err == nil), accountError(accountID, err)
}

// readCompany returns the accounts that it could read whole. There is no
// company-wide list of movements, so each account costs a request.
func (r *Reconciler) readCompany(ctx context.Context, accounts []*maxpay.Account, progress func(Progress)) ([]*snapshot, error) {
	snapshots := make([]*snapshot, len(accounts))
	readErr := forEach(ctx, len(accounts), StageReading, progress, func(i int) (err error) {
		snapshots[i], err = r.readBooksAndMovements(ctx, accounts[i])
		return accountError(accounts[i].ID, err)
	})
	snapshots = slices.DeleteFunc(snapshots, func(s *snapshot) bool { return s == nil })
	if len(snapshots) == 0 || ctx.Err() != nil {
		return nil, errors.Join(readErr, ctx.Err())
	}
	if err := r.readDocuments(ctx, snapshots, maxpay.ReceivableFilter{}, maxpay.ClientFilter{}); err != nil {
		return nil, errors.Join(readErr, fmt.Errorf("reconcile: %w", err))
	}
	return snapshots, readErr
}

// mostFailures is how many accounts may fail in a row before the fault is taken to be everyone's.
const mostFailures = 2 * accountsAtOnce

// forEach works on count accounts, several at a time.
func forEach(ctx context.Context, count int, stage Stage, progress func(Progress), work func(i int) error) error {
	var (
		mu             sync.Mutex
		done           int
		failuresInARow int
		failures       []error
	)
	keepGoing := func() bool {
		mu.Lock()
		defer mu.Unlock()
		return ctx.Err() == nil && failuresInARow < mostFailures
	}
	var group errgroup.Group
	group.SetLimit(accountsAtOnce)
	for i := 0; i < count && keepGoing(); i++ {
		group.Go(func() error {
			err := work(i)
			mu.Lock()
			defer mu.Unlock()
			done++
			if err != nil {
				failures = append(failures, err)
				failuresInARow++
			} else {
				failuresInARow = 0
			}
			if progress != nil {
				progress(Progress{stage, done, count})
			}
			return nil
		})
	}
	_ = group.Wait() // the failures are collected above

	switch unfinished := count - done + len(failures); {
	case unfinished == 0:
		return nil
	case len(failures) == 0:
		return fmt.Errorf("reconcile: %w", ctx.Err())
	case unfinished == 1:
		return failures[0]
	default:
		return fmt.Errorf("%w (and %d more accounts are not done)", failures[0], unfinished-1)
	}
}

func accountError(accountID int64, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("reconcile: account %d: %w", accountID, err)
}
