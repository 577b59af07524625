package maxpay

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/wait"
)

// compare allows an associate that was not asked for: a receivable attaches one as a side effect.
func (p *AccountParams) compare(a *Account) []Difference {
	var d differences
	differ(&d, "clientId", a.ClientID(), p.ClientID)
	if p.AssociateID != 0 {
		differ(&d, "associateId", a.AssociateID(), p.AssociateID)
	}
	differ(&d, "currencyCode", a.Currency, p.Currency)
	d.void(a.Status == AccountDisabled, string(a.Status))
	return d
}

// Ensure returns the account of p's owners and currency, and creates it if there
// is none. It may still be provisioning. A disabled account is a
// [*MismatchError] that matches [ErrAccountDisabled].
//
// Asked for a client alone, it also takes the client's only account if an
// associate shares it, since one may have been attached since. For another
// account beside that one, call Create.
func (s *AccountService) Ensure(ctx context.Context, p AccountParams, opts ...CallOption) (account *Account, created bool, err error) {
	return s.ensure(ctx, p, nil, opts)
}

// EnsureForClient takes a client's data and returns its account in pesos,
// creating the client and the account if they are missing. created is about the account.
func (s *AccountService) EnsureForClient(ctx context.Context, p ClientParams) (account *Account, created bool, err error) {
	client, _, err := s.col.c.Clients.Ensure(ctx, p)
	if err != nil {
		return nil, false, err
	}
	return s.ensure(ctx, AccountParams{ClientID: client.ID}, client, nil)
}

// ensure reads p's client, if that is nil, to narrow its lists. Credentials that may not, list every account.
func (s *AccountService) ensure(ctx context.Context, p AccountParams, client *ClientRecord, opts []CallOption) (*Account, bool, error) {
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, false, err
	}
	find := func(ctx context.Context) (_ *Account, err error) {
		if client == nil && p.ClientID != 0 {
			if client, err = s.col.c.Clients.Get(ctx, p.ClientID); err != nil && statusOf(err) != http.StatusForbidden {
				return nil, err
			}
		}
		return s.find(ctx, &p, client)
	}
	// Attaching an associate changes an account's business key, so the server would make another.
	if p.AssociateID == 0 {
		if account, err := find(ctx); err != nil {
			return nil, false, err
		} else if account != nil {
			return verify(account, false, p.compare)
		}
	}
	return s.col.ensureGuarded(ctx, &w, guard[Account]{compare: p.compare, find: find, holder: accountHolder})
}

func accountHolder(err error) (id int64, taken bool) {
	if e, ok := errors.AsType[*AccountExistsError](err); ok {
		return e.ExistingResourceID, true
	}
	return 0, false
}

// find prefers a live account of exactly p's owners, then one that an associate has joined, then a disabled one.
func (s *AccountService) find(ctx context.Context, p *AccountParams, client *ClientRecord) (*Account, error) {
	var f AccountFilter
	if client != nil {
		f.ClientTaxID = client.TaxID
	}
	exact := func(a *Account) bool { return a.AssociateID() == p.AssociateID && p.compare(a) == nil }
	if a, err := first(s.List(ctx, f), exact); a != nil || err != nil { // the usual case, in one request
		return a, err
	}
	accounts, err := s.listAll(ctx, f)
	var joined []*Account
	var disabled *Account
	for _, a := range accounts {
		switch diffs := p.compare(a); {
		case exact(a):
			return a, nil
		case diffs == nil:
			joined = append(joined, a)
		case sameContent(diffs):
			disabled = a
		}
	}
	switch len(joined) {
	case 0:
		return disabled, err
	case 1:
		return joined[0], nil
	}
	return nil, &MismatchError{Stored: joined[0], Differences: []Difference{{"associateId", formatID(joined[0].AssociateID()), ""}}}
}

const (
	activationTimeout = 5 * time.Minute
	firstPoll         = 50 * time.Millisecond
	slowestPoll       = 5 * time.Second
)

// WaitUntilActive polls an account until it has its CVU, for as long as ctx
// allows, or for 5 minutes if ctx has no deadline. If provisioning fails, the
// error matches [ErrAccountDisabled].
func (s *AccountService) WaitUntilActive(ctx context.Context, id int64) (*Account, error) {
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, activationTimeout)
		defer cancel()
	}
	for pause := firstPoll; ; pause = min(2*pause, slowestPoll) {
		a, err := s.Get(ctx, id)
		switch {
		case err != nil || a.Status == AccountActive:
			return a, err
		case a.Status == AccountDisabled:
			return nil, &MismatchError{Stored: a, Differences: []Difference{{Field: statusField, Stored: string(a.Status)}}}
		}
		if err := wait.For(ctx, pause); err != nil {
			return nil, fmt.Errorf("maxpay: account %d is still %.40q: %w", id, a.Status, err)
		}
	}
}
