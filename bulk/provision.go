package bulk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/wait"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

const slowestCVUPoll = 2 * time.Second

// newOwners counts the clients and accounts that a job creates.
type newOwners struct{ clients, accounts int }

// checkWriteScopes fails if the login shows that a write to one of the resources would be refused.
func (s *session) checkWriteScopes(ctx context.Context, resources []string) error {
	granted, err := s.client.Scopes(ctx)
	if err != nil {
		return err
	}
	for _, resource := range resources {
		// A login that does not name the read scope either may speak in other terms: the server will say.
		if slices.Contains(granted, resource+":read") && !slices.Contains(granted, resource+":write") {
			return fmt.Errorf("%w %s:write", ErrMissingScope, resource)
		}
	}
	return nil
}

// createAccounts gives each buyer an account, and a client if it has none. A buyer left without one gets an obstacle.
func (s *session) createAccounts(ctx context.Context, buyers []*buyer) newOwners {
	if len(buyers) == 0 {
		return newOwners{}
	}
	s.progress.begin(Accounts, len(buyers))
	var clients, accounts atomic.Int64
	inParallel(ctx, buyers, func(b *buyer) {
		defer s.progress.advance(1)
		if b.lacksClient() {
			client, err := s.createClient(ctx, b.clientParams())
			if err != nil {
				s.blockBuyer(ctx, b, err)
				return
			}
			b.client = client
			clients.Add(1)
		}
		account, err := s.createAccount(ctx, b.client.ID)
		if err != nil {
			s.blockBuyer(ctx, b, err)
			return
		}
		b.addAccount(account)
		accounts.Add(1)
	})
	return newOwners{int(clients.Load()), int(accounts.Load())}
}

// blockBuyer records why a buyer's client or account could not be created.
func (s *session) blockBuyer(ctx context.Context, b *buyer, err error) {
	if mismatch, ok := errors.AsType[*maxpay.MismatchError](err); ok && errors.Is(err, maxpay.ErrAccountDisabled) {
		b.block(Rejected, outcome.Fill(disabledAccount, mismatch.Stored.(*maxpay.Account).ID))
		return
	}
	v := s.judgeFailure(ctx, err)
	b.failure = &v
	if v.outcome == Rejected {
		b.block(Rejected, v.reason)
	} else { // whatever became of the account, no document was sent
		b.block(NotAttempted, outcome.Fill(noAccountYet, err))
	}
}

// awaitCVUs reads the buyers' accounts until each has its CVU or is disabled, or the time is up.
func (s *session) awaitCVUs(ctx context.Context, buyers []*buyer, patience time.Duration) {
	deadline := time.Now().Add(patience)
	waiting := xslices.Filter(buyers, (*buyer).awaitsCVU)
	pauses := wait.NewBackoff(quickestPoll, slowestCVUPoll)
	for len(waiting) > 0 && ctx.Err() == nil {
		// A request may wait long for its turn, so the last one is the first that starts after the deadline.
		isLast := !time.Now().Before(deadline)
		s.refreshAccounts(ctx, waiting)
		waiting = xslices.Filter(waiting, (*buyer).awaitsCVU)
		if isLast || len(waiting) == 0 {
			return
		}
		_ = wait.For(ctx, min(pauses.Next(), time.Until(deadline))) // the loop's next turn sees the end
	}
}

func (s *session) refreshAccounts(ctx context.Context, buyers []*buyer) {
	ids := xslices.Map(buyers, func(b *buyer) int64 { return b.account.ID })
	fresh, _ := s.readAccounts(ctx, ids, nil)
	for _, b := range buyers {
		if a := fresh[b.account.ID]; a != nil {
			*b.account = *a // in place, since rows share it
		}
		if b.account.Status == maxpay.AccountDisabled {
			b.block(Rejected, outcome.Fill(disabledAccount, b.account.ID))
		}
	}
}
