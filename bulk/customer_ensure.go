package bulk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// Codes is the stage of [EnsureCustomers] after [Accounts]. It counts the stored clients that are given their code.
const Codes Stage = "codes"

// EnsureCustomers gives each customer a client and an account in pesos, and leaves customers as they are.
// The only thing that it changes in a stored client is an externalId that is empty.
//
// It always returns a row for each customer, and one bad row stops nothing. The error
// says why it stopped early, as that of [Upload] does. Running it again is always safe.
func EnsureCustomers(ctx context.Context, c *maxpay.Client, customers []Customer, opts CustomerOptions) (*CustomerResult, error) {
	if opts.CVUWait <= 0 {
		opts.CVUWait = 2 * defaultPatience
	}
	ctx, s := startSession(ctx, c, &Options{Progress: opts.Progress})
	defer s.stop(nil)
	result := &CustomerResult{Rows: make([]CustomerRow, len(customers)), DryRun: opts.DryRun}

	steps := screenCustomers(customers)
	if open := xslices.Filter(steps, (*customerStep).isOpen); len(open) > 0 {
		s.planCustomers(ctx, open)
	}
	switch open := xslices.Filter(steps, (*customerStep).isOpen); {
	case ctx.Err() != nil:
	case opts.DryRun:
		previewCustomers(open, result)
	default:
		s.applyCustomers(ctx, open, opts, result)
	}

	var err error
	for i, st := range steps {
		if !st.done {
			st.finish(NotAttempted, outcome.Fill(stoppedEarly, context.Cause(ctx)))
		}
		if st.Outcome == Unknown || st.Outcome == NotAttempted {
			err = context.Cause(ctx)
		}
		st.Reason = forCustomers(st.Reason)
		result.Rows[i] = st.CustomerRow
	}
	return result, err
}

// applyCustomers creates what the rows lack, and counts it. If the job is stopped, some rows are left open.
func (s *session) applyCustomers(ctx context.Context, steps []*customerStep, opts CustomerOptions, result *CustomerResult) {
	if slices.ContainsFunc(steps, (*customerStep).hasWork) {
		s.stopOnError(s.checkWriteScopes(ctx, resourcesWritten(steps)))
	}
	needAccounts := xslices.Filter(steps, func(st *customerStep) bool { return st.missing.account })
	created := s.createAccounts(ctx, buyersOf(needAccounts))
	result.NewClients, result.NewAccounts = created.clients, created.accounts
	// A client that an upload created meanwhile lacks its code too.
	result.NewCodes = s.addCodes(ctx, xslices.Filter(steps, (*customerStep).lacksCode))
	s.awaitCVUs(ctx, buyersOf(steps), opts.CVUWait)

	var after *clientIndex
	if slices.ContainsFunc(steps, (*customerStep).wroteClient) {
		after = s.readClientIndex(ctx)
	}
	for _, st := range steps {
		st.finishApplied(after)
	}
}

func resourcesWritten(steps []*customerStep) (resources []string) {
	if slices.ContainsFunc(steps, func(st *customerStep) bool { return st.missing.client || st.missing.code }) {
		resources = append(resources, "clients")
	}
	if slices.ContainsFunc(steps, func(st *customerStep) bool { return st.missing.account }) {
		resources = append(resources, "receivable-accounts")
	}
	return resources
}

// wroteClient reports whether the row's client was created or edited, or may have been.
func (st *customerStep) wroteClient() bool {
	return (st.missing.client || st.missing.code) && !st.buyer.lacksClient()
}

// addCodes gives each row's client its code, and returns how many it gave.
func (s *session) addCodes(ctx context.Context, steps []*customerStep) int {
	if len(steps) == 0 {
		return 0
	}
	s.progress.begin(Codes, len(steps))
	var added atomic.Int64
	inParallel(ctx, steps, func(st *customerStep) {
		defer s.progress.advance(1)
		client, err := write(ctx, s, func(ctx context.Context) (*maxpay.ClientRecord, error) {
			return s.addCode(ctx, st.buyer.client.ID, st.Customer.Code)
		})
		if err != nil {
			st.codeFailure = new(s.judgeCodeFailure(ctx, st.buyer.client.ID, err))
			return
		}
		s.noteWrite(nil)
		st.buyer.client = client
		if client.ExternalID == st.Customer.Code {
			added.Add(1)
		}
	})
	return int(added.Load())
}

// addCode leaves alone a client that has got a code since it was listed, which may be minutes ago.
func (s *session) addCode(ctx context.Context, id int64, code string) (*maxpay.ClientRecord, error) {
	client, err := s.client.Clients.Get(ctx, id)
	if err != nil || client.ExternalID != "" {
		return client, err
	}
	return s.client.Clients.Update(ctx, id, maxpay.ClientParams{ExternalID: code})
}

func (s *session) judgeCodeFailure(ctx context.Context, clientID int64, err error) verdict {
	update, answered := errors.AsType[*maxpay.UpdateError](err)
	switch {
	case answered && len(update.Lost) > 0:
		return verdict{Conflict, fieldsLostReason(clientID, update.Lost)}
	case answered:
		return verdict{Conflict, outcome.Fill(codeIgnored, clientID)}
	case isFromProxy(err) && !isDenied(err) && !errors.Is(err, maxpay.ErrOutcomeUnknown): // a gateway that lets no PUT through
		return verdict{Conflict, outcome.Fill(codeRefused, clientID, err)}
	}
	s.noteWrite(err)
	v := s.judgeFailure(ctx, err)
	if v.outcome == Rejected {
		return verdict{Conflict, outcome.Fill(codeRefused, clientID, err)}
	}
	return v
}

// finishApplied ends a row by what was done for it. after is the clients as listed once they had been written.
func (st *customerStep) finishApplied(after *clientIndex) {
	b := st.buyer
	if st.wroteClient() && after.complete {
		if conflict := after.conflictAfterWriting(st); conflict != nil {
			st.finish(Conflict, conflict)
			return
		}
	}
	st.showAccount()
	switch failure := cmp.Or(b.failure, b.obstacle, st.codeFailure); {
	case failure != nil:
		st.finish(failure.outcome, failure.reason)
	case b.account == nil, st.lacksCode(): // the job stopped before its turn
	case st.wroteClient() && !after.confirms(st):
		st.finish(Unknown, uncheckedClient)
	default:
		st.finishWell()
	}
}

// conflictAfterWriting finds what another writer did meanwhile. The server keeps neither a code nor a tax id unique by itself.
func (index *clientIndex) conflictAfterWriting(st *customerStep) *Reason {
	if twins := index.byKey[st.key()]; st.missing.client && len(twins) > 1 {
		return outcome.Fill(twoClients, twins[1].ID, twins[0].ID)
	}
	return index.codeConflict(st.Customer, index.byID[st.buyer.client.ID])
}

// confirms reports whether the index is whole, and has the row's client with a code if the row has one.
func (index *clientIndex) confirms(st *customerStep) bool {
	client := index.byID[st.buyer.client.ID]
	return index.complete && client != nil && (st.Customer.Code == "" || client.ExternalID != "")
}
