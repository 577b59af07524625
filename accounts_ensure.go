package maxpay

import (
	"context"
	"fmt"
	"slices"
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
func (s *AccountService) Ensure(ctx context.Context, p AccountParams, opts ...CallOption) (account *Account, created bool, err error) {
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, false, err
	}
	return s.col.ensureGuarded(ctx, &w, guard[Account]{
		compare: p.compare,
		find:    func(ctx context.Context) (*Account, error) { return s.find(ctx, &p) },
	})
}

func (s *AccountService) find(ctx context.Context, p *AccountParams) (*Account, error) {
	var f AccountFilter
	if p.ClientID != 0 {
		client, err := s.col.c.Clients.Get(ctx, p.ClientID)
		if err != nil {
			return nil, err
		}
		f.ClientTaxID = client.TaxID
	}
	accounts, err := s.ListAll(ctx, f)
	for _, a := range accounts { // disabled ones come last
		if a.AssociateID() == p.AssociateID && sameContent(p.compare(a)) {
			return a, nil
		}
	}
	return nil, err
}

// EnsureForClient takes a client's data and returns its account in pesos,
// creating the client and the account if they are missing. created is about the
// account. If the client's only account is shared with an associate, it is that one.
func (s *AccountService) EnsureForClient(ctx context.Context, p ClientParams) (account *Account, created bool, err error) {
	client, isNew, err := s.col.c.Clients.Ensure(ctx, p)
	if err != nil {
		return nil, false, err
	}
	params := AccountParams{ClientID: client.ID, Currency: defaultCurrency}
	if !isNew {
		accounts, err := collect(s.List(ctx, AccountFilter{ClientTaxID: client.TaxID}))
		if err != nil {
			return nil, false, err
		}
		if accounts = slices.DeleteFunc(accounts, func(a *Account) bool { return params.compare(a) != nil }); len(accounts) == 1 {
			return accounts[0], false, nil
		}
	}
	return s.Ensure(ctx, params)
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
