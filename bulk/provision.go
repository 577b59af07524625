package bulk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/wait"
)

// provision gives an account to every invoice and debt that is to be sent. A
// buyer with only credit notes gets none: a new account could hold no parent.
func (u *upload) provision(ctx context.Context) {
	var buyers []*buyer
	firstRow, named := map[*buyer]int{}, map[*buyer]maxpay.ClientParams{}
	for i, d := range u.open() {
		b := u.items[i].buyer
		if d.Type.Sign() < 0 {
			continue
		}
		if _, known := firstRow[b]; !known {
			firstRow[b], buyers = i, append(buyers, b)
		}
		if b.account == nil {
			named[b] = describeClient(named[b], d)
		}
	}

	var missing []*buyer
	for _, b := range buyers {
		switch {
		case b.account != nil:
		case b.clientID == 0 && named[b].BusinessName == "":
			b.block(Rejected, namelessClient.with(b.taxID))
		default:
			missing = append(missing, b)
		}
	}
	if !u.opts.DryRun {
		u.stopOnError(u.checkScopes(ctx, missing))
	}
	if ctx.Err() != nil {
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
		if b := u.items[i].buyer; u.items[i].match == nil {
			u.Rows[i].Account = b.account
		}
	}
	inParallel(ctx, slow, func(b *buyer) { u.tryProvisioning(ctx, firstRow[b]) })
	for i := range u.open() {
		if b := u.items[i].buyer; b.obstacle != nil && u.items[i].match == nil {
			u.end(i, b.outcome, b.obstacle)
		}
	}
}

// checkScopes keeps an upload from creating clients for documents that it may not send.
func (u *upload) checkScopes(ctx context.Context, missing []*buyer) error {
	granted, err := u.client.Scopes(ctx)
	sends := false
	for i := range u.open() {
		sends = sends || u.items[i].match == nil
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

func (u *upload) createAccounts(ctx context.Context, buyers []*buyer, named map[*buyer]maxpay.ClientParams) {
	u.progress.begin(Accounts, len(buyers))
	var clients, accounts atomic.Int64
	inParallel(ctx, buyers, func(b *buyer) {
		defer u.progress.advance(1)
		var err error
		if b.clientID == 0 {
			if err = u.createBuyersClient(ctx, b, named[b]); err == nil {
				clients.Add(1)
			}
		}
		if err == nil && !u.opts.DryRun {
			b.account, err = u.createAccount(ctx, b.clientID)
		}
		if mismatch, ok := errors.AsType[*maxpay.MismatchError](err); ok && errors.Is(err, maxpay.ErrAccountDisabled) {
			b.block(Rejected, disabledAccount.with(mismatch.Stored.(*maxpay.Account).ID))
		} else if err == nil {
			accounts.Add(1)
			if b.account != nil {
				b.accounts = append(b.accounts, b.account)
				b.taxIDAccounts = append(slices.Clip(b.taxIDAccounts), b.account)
			}
		} else if v := u.judgeFailure(ctx, err); v.outcome == Rejected {
			b.block(Rejected, v.reason)
		} else { // whatever became of the account, the documents were not sent
			b.block(NotAttempted, noAccountYet.with(err))
		}
	})
	u.NewClients, u.NewAccounts = int(clients.Load()), int(accounts.Load())
}

// describeClient fills in what a row says of a client, and earlier rows did not.
func describeClient(p maxpay.ClientParams, d *Document) maxpay.ClientParams {
	if p.BusinessName == "" {
		p.BusinessName, p.DocumentType = strings.TrimSpace(d.BusinessName), d.DocumentType
	}
	p.BranchDescription = cmp.Or(p.BranchDescription, strings.TrimSpace(d.BranchDescription))
	p.BranchReferenceAddress = cmp.Or(p.BranchReferenceAddress, strings.TrimSpace(d.BranchAddress))
	return p
}

func (u *upload) createBuyersClient(ctx context.Context, b *buyer, p maxpay.ClientParams) error {
	if u.opts.DryRun {
		return nil
	}
	p.TaxID, p.BranchExternalCode = b.taxID, b.branch
	if b.branch == "" {
		p.BranchDescription, p.BranchReferenceAddress = "", ""
	} else {
		p.BranchDescription = cmp.Or(p.BranchDescription, b.branch)
		p.BranchReferenceAddress = cmp.Or(p.BranchReferenceAddress, b.branch)
	}
	client, err := u.createClient(ctx, p)
	if err == nil {
		b.clientID = client.ID
	}
	return err
}

// awaitAccounts waits for the CVUs, and returns the buyers whose account has none yet.
func (u *upload) awaitAccounts(ctx context.Context, buyers []*buyer) (waiting []*buyer) {
	asked := time.Now() // a request may wait long for its turn, so the last one starts after the deadline
	deadline := asked.Add(2 * u.opts.Patience)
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
		if len(waiting) == 0 || !asked.Before(deadline) || wait.For(ctx, min(pause, time.Until(deadline))) != nil {
			return waiting
		}
		asked = time.Now()
		fresh, _ := u.readAccounts(ctx, ids, nil)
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
	r, err := u.client.Receivables.Create(ctx, u.params(i), randomKey())
	u.noteWrite(err)
	if _, exists := errors.AsType[*maxpay.DuplicatedLegalNumberError](err); exists {
		return
	}
	if err == nil {
		u.compare(i, newRecord(r), Created)
		return
	}
	b.block(NotAttempted, stillProvisioning.with(b.account.ID))
	if v := u.judgeFailure(ctx, err); v.outcome == Unknown {
		u.end(i, Unknown, v.reason)
	}
}
