package bulk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/wait"
)

// provision gives an account to every invoice and debt that is to be sent. A
// buyer with only credit notes gets none: a new account could hold no parent.
func (u *upload) provision(ctx context.Context) {
	var buyers []*buyer
	firstRow, named := map[*buyer]int{}, map[*buyer]*Document{}
	for i, d := range u.open() {
		b := u.items[i].buyer
		if d.Type.Sign() < 0 {
			continue
		}
		if _, known := firstRow[b]; !known {
			firstRow[b], buyers = i, append(buyers, b)
		}
		if b.account == nil && named[b] == nil && strings.TrimSpace(d.BusinessName) != "" {
			named[b] = d
		}
	}

	var missing []*buyer
	for _, b := range buyers {
		switch {
		case b.account != nil:
		case b.clientID == 0 && named[b] == nil:
			b.block(Rejected, namelessClient.with(b.taxID))
		default:
			missing = append(missing, b)
		}
	}
	if !u.opts.DryRun && !u.must(u.checkScopes(ctx, missing)) {
		return
	}
	if len(missing) > 0 {
		u.createAccounts(ctx, missing, named)
	}

	var slow []*buyer
	if !u.opts.DryRun {
		slow = u.awaitAccounts(ctx, buyers)
	}
	for i := range u.open() {
		if b := u.items[i].buyer; u.items[i].match == 0 {
			u.Rows[i].Account = b.account
		}
	}
	each(ctx, len(slow), func(n int) { u.tryProvisioning(ctx, firstRow[slow[n]]) })
	for i := range u.open() {
		if b := u.items[i].buyer; b.obstacle != nil && u.items[i].match == 0 {
			u.end(i, b.outcome, b.obstacle)
		}
	}
}

// checkScopes keeps an upload from creating clients for documents that it may not send.
func (u *upload) checkScopes(ctx context.Context, missing []*buyer) error {
	granted, err := u.client.Scopes(ctx)
	sends := false
	for i := range u.open() {
		sends = sends || u.isUnmatched(i)
	}
	for _, need := range []struct {
		resource string
		writes   bool
	}{
		{"receivables", sends},
		{"receivable-accounts", len(missing) > 0},
		{"clients", slices.ContainsFunc(missing, func(b *buyer) bool { return b.clientID == 0 })},
	} {
		// A login that does not name the read scope either may speak in other terms: the server will say.
		if need.writes && slices.Contains(granted, need.resource+":read") && !slices.Contains(granted, need.resource+":write") {
			return fmt.Errorf("%w %s:write", ErrMissingScope, need.resource)
		}
	}
	return err
}

func (u *upload) createAccounts(ctx context.Context, buyers []*buyer, named map[*buyer]*Document) {
	u.begin(Accounts, len(buyers))
	var clients, accounts atomic.Int64
	each(ctx, len(buyers), func(n int) {
		defer u.advance(1)
		b := buyers[n]
		var err error
		if b.clientID == 0 {
			if err = u.createClient(ctx, b, named[b]); err == nil {
				clients.Add(1)
			}
		}
		if err == nil && !u.opts.DryRun {
			p := maxpay.AccountParams{ClientID: b.clientID}
			b.account, err = createOrEnsure(ctx, p, u.client.Accounts.Create, u.client.Accounts.Ensure)
		}
		if mismatch, ok := errors.AsType[*maxpay.MismatchError](err); ok && errors.Is(err, maxpay.ErrAccountDisabled) {
			b.block(Rejected, disabledAccount.with(mismatch.Stored.(*maxpay.Account).ID))
		} else if err == nil {
			accounts.Add(1)
			u.failures.Store(0)
		} else if outcome, reason := u.judge(ctx, err); outcome == Rejected {
			b.block(Rejected, reason)
		} else { // whatever became of the account, the documents were not sent
			b.block(NotAttempted, noAccountYet.with(err))
		}
	})
	u.NewClients, u.NewAccounts = int(clients.Load()), int(accounts.Load())
}

// createOrEnsure spares Ensure's look-up, which the plan has made, unless the create fails.
func createOrEnsure[P, T any](
	ctx context.Context, p P,
	create func(context.Context, P, ...maxpay.CallOption) (*T, error),
	ensure func(context.Context, P, ...maxpay.CallOption) (*T, bool, error),
) (*T, error) {
	v, err := create(ctx, p)
	if statusOf(err) != 0 && !denied(err) {
		v, _, err = ensure(ctx, p)
	}
	return v, err
}

func (u *upload) createClient(ctx context.Context, b *buyer, d *Document) error {
	if u.opts.DryRun {
		return nil
	}
	p := maxpay.ClientParams{
		BusinessName: strings.TrimSpace(d.BusinessName), TaxID: b.taxID,
		DocumentType: d.DocumentType, BranchExternalCode: b.branch,
	}
	client, err := createOrEnsure(ctx, p, u.client.Clients.Create, u.client.Clients.Ensure)
	if err == nil {
		b.clientID = client.ID
	}
	return err
}

// awaitAccounts waits for the CVUs, and returns the buyers whose account has none yet.
func (u *upload) awaitAccounts(ctx context.Context, buyers []*buyer) (waiting []*buyer) {
	deadline := time.Now().Add(2 * u.opts.Patience)
	for pause := time.Duration(0); ; pause = min(max(2*pause, quickestPoll), 4*slowestPoll) {
		var ids []int64
		waiting = nil
		for _, b := range buyers {
			switch {
			case b.account == nil || b.account.Status == maxpay.AccountActive:
			case b.account.Status == maxpay.AccountDisabled:
				b.block(Rejected, disabledAccount.with(b.account.ID))
			default:
				waiting, ids = append(waiting, b), append(ids, b.account.ID)
			}
		}
		if len(waiting) == 0 || !time.Now().Before(deadline) || wait.For(ctx, min(pause, time.Until(deadline))) != nil {
			return waiting
		}
		fresh := u.findAccounts(ctx, ids, nil)
		for _, b := range waiting {
			if a := fresh[b.account.ID]; a != nil {
				*b.account = *a
			}
		}
		buyers = waiting
	}
}

// tryProvisioning sends one row to an account with no CVU yet. Some servers
// accept it; on the others, the account's rows wait for the next run.
func (u *upload) tryProvisioning(ctx context.Context, i int) {
	b := u.items[i].buyer
	r, err := u.client.Receivables.Create(ctx, u.params(i), maxpay.WithIdempotencyKey(uuid.NewString()))
	if _, exists := errors.AsType[*maxpay.DuplicatedLegalNumberError](err); exists {
		return
	}
	if err == nil {
		s := keep(r)
		u.compare(i, &s, Created)
		return
	}
	b.block(NotAttempted, stillProvisioning.with(b.account.ID))
	if outcome, reason := u.judge(ctx, err); outcome == Unknown {
		u.end(i, Unknown, reason)
	}
}
