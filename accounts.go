package maxpay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/rest"
	"github.com/maxpaygo/maxpay-go/internal/wait"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// AccountService is /receivable-accounts.
type AccountService struct {
	c *Client
}

// AccountStatus is an account's state.
type AccountStatus string

// An account is provisioning until the bank gives it a CVU.
const (
	AccountProvisioning AccountStatus = "PROVISIONING"
	AccountActive       AccountStatus = "ACTIVE"
	AccountDisabled     AccountStatus = "DISABLED"
)

// Account is a receivable account: a CVU that collects from a client, an associate or both.
type Account struct {
	ID int64 `json:"id"`
	// CVU and Alias are empty while the account is provisioning.
	CVU      string        `json:"cvu,omitzero"`
	Alias    string        `json:"alias,omitzero"`
	Currency string        `json:"currencyCode"`
	Status   AccountStatus `json:"status"`
	Owner    Owner         `json:"owner"`
	// Stats is nil in a create's reply and in events.
	Stats            *AccountStats `json:"stats,omitzero"`
	CreationDate     time.Time     `json:"creationDate,omitzero"`
	ModificationDate time.Time     `json:"modificationDate,omitzero"`
}

func (a *Account) recordID() int64    { return a.ID }
func (a *Account) created() time.Time { return a.CreationDate }

// ClientID returns the client that owns the account, alone or jointly, or 0.
func (a *Account) ClientID() int64 {
	if a.Owner.Type == OwnerClient {
		return a.Owner.ID
	}
	return a.Owner.ClientID
}

// ClientTaxID returns that client's tax id, if the owner was expanded.
func (a *Account) ClientTaxID() string {
	if a.Owner.Type == OwnerClient {
		return a.Owner.TaxID
	}
	return a.Owner.Client.TaxID
}

// AssociateID returns the associate that owns the account, alone or jointly, or 0.
func (a *Account) AssociateID() int64 {
	if a.Owner.Type == OwnerAssociate {
		return a.Owner.ID
	}
	return a.Owner.AssociateID
}

// AccountStats is an account's running figures.
type AccountStats struct {
	// PendingAmount is the total of its PENDING receivables.
	PendingAmount Amount `json:"pendingAmount"`
}

// OwnerType says who owns an account.
type OwnerType string

// The kinds of owner.
const (
	OwnerClient    OwnerType = "CLIENT"
	OwnerAssociate OwnerType = "ASSOCIATE"
	OwnerJoint     OwnerType = "CLIENT_AND_ASSOCIATE"
)

// Owner is an account's owner. Names and tax ids are there only if it was expanded.
type Owner struct {
	Type OwnerType `json:"type"`
	// ID, DisplayName and TaxID describe a single owner.
	ID          int64  `json:"id,omitzero"`
	DisplayName string `json:"displayName,omitzero"`
	TaxID       string `json:"taxId,omitzero"`
	// The rest describe a joint owner.
	ClientID    int64       `json:"clientId,omitzero"`
	AssociateID int64       `json:"associateId,omitzero"`
	Client      OwnerDetail `json:"client,omitzero"`
	Associate   OwnerDetail `json:"associate,omitzero"`
}

// OwnerDetail is one side of a joint owner.
type OwnerDetail struct {
	DisplayName        string `json:"displayName"`
	TaxID              string `json:"taxId"`
	BranchExternalCode string `json:"branchExternalCode,omitzero"`
}

// AccountParams describes an account. It needs ClientID, AssociateID or both.
type AccountParams struct {
	// ExternalID only makes the key, and is not sent. Without it the owners and currency do.
	ExternalID  string
	ClientID    int64
	AssociateID int64
	// Currency is ARS if left empty.
	Currency      string
	AliasTemplate string
}

func (p *AccountParams) normalize() error {
	return cmp.Or(
		check.That(p.ClientID != 0 || p.AssociateID != 0, "clientId", "or associateId is required"),
		check.OptionalID("clientId", p.ClientID), check.OptionalID("associateId", p.AssociateID),
		check.Currency(&p.Currency),
	)
}

// encode checks p, fills in its defaults and returns its body.
func (p *AccountParams) encode() ([]byte, error) {
	if err := p.normalize(); err != nil {
		return nil, err
	}
	var b wire.Body
	b.ID("clientId", p.ClientID)
	b.ID("associateId", p.AssociateID)
	b.Text("currencyCode", p.Currency)
	b.Text("aliasTemplate", p.AliasTemplate)
	return b.Bytes()
}

func (s *AccountService) prepare(p *AccountParams, opts []CallOption) (rest.Write, error) {
	body, err := p.encode()
	if err != nil {
		return rest.Write{}, err
	}
	id := identity{"rac", p.ExternalID, [3]string{p.Currency, wire.ID(p.ClientID), wire.ID(p.AssociateID)}}
	return s.c.newCreate(resource[Account](s.c).Path, body, id, opts)
}

// Create is POST /receivable-accounts. The account starts as PROVISIONING. If its
// owners have one already, the error is an [*AccountExistsError].
func (s *AccountService) Create(ctx context.Context, p AccountParams, opts ...CallOption) (*Account, error) {
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, err
	}
	return resource[Account](s.c).Create(ctx, w)
}

// Get is GET /receivable-accounts/{id}.
func (s *AccountService) Get(ctx context.Context, id int64) (*Account, error) {
	return resource[Account](s.c).Get(ctx, id, nil)
}

// GetWithOwner is Get with the owner's names and tax ids.
func (s *AccountService) GetWithOwner(ctx context.Context, id int64) (*Account, error) {
	return resource[Account](s.c).Get(ctx, id, wire.Query{"expand": "owner"})
}

// AccountFilter narrows a list of accounts.
type AccountFilter struct {
	// ClientTaxID looks accounts up by CUIT. One CUIT may have several. It implies ExpandOwner.
	ClientTaxID        string
	BranchExternalCode string
	// Status is ACTIVE if left empty.
	Status      AccountStatus
	ExpandOwner bool
}

func (f AccountFilter) forList() rest.Filter[Account] {
	err := check.OptionalTaxID(&f.ClientTaxID)
	return rest.Filter[Account]{
		Err: err,
		Query: wire.Query{
			"clientTaxId": f.ClientTaxID, "branchExternalCode": f.BranchExternalCode, "status": string(f.Status),
			"expand": wire.If(f.ExpandOwner || f.ClientTaxID != "", "owner"),
		},
		Keep: func(a *Account) bool {
			if f.ClientTaxID != "" && (a.ClientID() == 0 || !wire.Passes(a.ClientTaxID(), f.ClientTaxID)) {
				return false
			}
			return wire.Passes(f.Status, a.Status)
		},
	}
}

// List is GET /receivable-accounts.
func (s *AccountService) List(ctx context.Context, f AccountFilter) iter.Seq2[*Account, error] {
	return resource[Account](s.c).List(ctx, f.forList())
}

// Count is the length of [AccountService.List], for one small request.
func (s *AccountService) Count(ctx context.Context, f AccountFilter) (int, error) {
	return resource[Account](s.c).Count(ctx, f.forList())
}

// FindByTaxID returns the accounts of the clients with a CUIT or CUIL, branches
// included, whatever their status.
func (s *AccountService) FindByTaxID(ctx context.Context, taxID string) (_ []*Account, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Accounts.FindByTaxID")
	defer call.End(&err)
	if err := check.TaxID(&taxID); err != nil {
		return nil, err
	}
	return s.listAll(ctx, AccountFilter{ClientTaxID: taxID})
}

// listAll is List over every status, whatever f.Status says.
func (s *AccountService) listAll(ctx context.Context, f AccountFilter) ([]*Account, error) {
	var all []*Account
	index := map[int64]int{}
	// In the order in which an account goes through them, so that one which moves on meanwhile is still seen.
	for _, status := range []AccountStatus{AccountProvisioning, AccountActive, AccountDisabled} {
		f.Status = status
		for a, err := range s.List(ctx, f) {
			if err != nil {
				return nil, err
			}
			if i, moved := index[a.ID]; moved {
				all[i] = a
			} else {
				index[a.ID] = len(all)
				all = append(all, a)
			}
		}
	}
	return all, nil
}

var ownersForm = rest.Form{Names: []string{"clientId", "associateId"}, ChangesOnly: true}

// AttachAssociate is PUT /receivable-accounts/{id}. It sends nothing if the
// account has that associate already. See [UpdateError].
func (s *AccountService) AttachAssociate(ctx context.Context, id, associateID int64, opts ...CallOption) (*Account, error) {
	if err := check.ID("associateId", associateID); err != nil {
		return nil, err
	}
	change := func(a *Account) error {
		a.Owner = Owner{Type: OwnerJoint, ClientID: a.ClientID(), AssociateID: associateID}
		return nil
	}
	owners := func(a *Account) (wire.Members, error) {
		return wire.MembersOf(&Owner{ClientID: a.ClientID(), AssociateID: a.AssociateID()})
	}
	return resource[Account](s.c).Edit(ctx, id, rest.Edit[Account]{Form: ownersForm, Change: change, Members: owners}, opts)
}

// Disable is PUT /receivable-accounts/{id}/status.
func (s *AccountService) Disable(ctx context.Context, id int64, opts ...CallOption) (*Account, error) {
	return resource[Account](s.c).SetStatus(ctx, http.MethodPut, id, string(AccountDisabled), opts)
}

// Delete is DELETE /receivable-accounts/{id}, which another page of the API's
// documentation gives as the way to disable an account.
func (s *AccountService) Delete(ctx context.Context, id int64, opts ...CallOption) error {
	return resource[Account](s.c).Delete(ctx, id, opts)
}

// Activate is POST /receivable-accounts/{id}/activations.
func (s *AccountService) Activate(ctx context.Context, id int64, opts ...CallOption) (*Account, error) {
	return resource[Account](s.c).Change(ctx, http.MethodPost, id, "/activations", nil, opts)
}

// ChangeOperator is POST /receivable-accounts/{id}/operator-changes. Its shapes are not documented.
func (s *AccountService) ChangeOperator(ctx context.Context, id int64, body json.RawMessage, opts ...CallOption) (json.RawMessage, error) {
	_, reply, err := resource[Account](s.c).Act(ctx, http.MethodPost, id, "/operator-changes", body, opts)
	return reply, err
}

// SubmitBatch is POST /receivable-accounts/batches. Its shapes are not documented.
func (s *AccountService) SubmitBatch(ctx context.Context, body json.RawMessage, opts ...CallOption) (json.RawMessage, error) {
	return s.c.api.PostRaw(ctx, resource[Account](s.c).Path+"/batches", body, opts)
}

// Receivables is GET /receivable-accounts/{id}/receivables.
func (s *AccountService) Receivables(ctx context.Context, id int64) iter.Seq2[*Receivable, error] {
	return rest.ListUnder(ctx, resource[Receivable](s.c), resource[Account](s.c), id, nil)
}

// Movements is GET /receivable-accounts/{id}/movements.
func (s *AccountService) Movements(ctx context.Context, id int64, f MovementFilter) iter.Seq2[*Movement, error] {
	err := cmp.Or(check.ID("id", id), check.OptionalTaxID(&f.CounterPartyTaxID))
	return resource[Movement](s.c).ListAt(ctx, resource[Account](s.c).PathOf(id, "/movements"), rest.Filter[Movement]{Query: f.query(), Err: err})
}

// Settlements is GET /receivable-accounts/{id}/settlements. from may be the zero time.
func (s *AccountService) Settlements(ctx context.Context, id int64, from time.Time) iter.Seq2[*Settlement, error] {
	return rest.ListUnder(ctx, resource[Settlement](s.c), resource[Account](s.c), id, wire.Query{"fromDate": wire.Time(from)})
}

// compare allows an associate that was not asked for: a receivable attaches one as a side effect.
func (p *AccountParams) compare(a *Account) []Difference {
	return slices.Concat(
		diff.Field("clientId", a.ClientID(), p.ClientID),
		diff.IfGiven("associateId", a.AssociateID(), p.AssociateID),
		diff.Field("currencyCode", a.Currency, p.Currency),
		diff.Void(a.Status == AccountDisabled, a.Status),
	)
}

// Ensure returns the account of p's owners and currency, and creates it if there
// is none. It may still be provisioning. A disabled account is a
// [*MismatchError] that matches [ErrAccountDisabled].
//
// Asked for a client alone, it also takes the client's only account if an
// associate shares it, since one may have been attached since. For another
// account beside that one, call Create.
func (s *AccountService) Ensure(ctx context.Context, p AccountParams, opts ...CallOption) (account *Account, created bool, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Accounts.Ensure")
	defer call.End(&err)
	return s.ensure(ctx, p, nil, opts)
}

// EnsureForClient takes a client's data and returns its account in pesos,
// creating the client and the account if they are missing. created is about the account.
func (s *AccountService) EnsureForClient(ctx context.Context, p ClientParams) (account *Account, created bool, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Accounts.EnsureForClient")
	defer call.End(&err)
	client, _, err := s.c.Clients.Ensure(ctx, p)
	if err != nil {
		return nil, false, err
	}
	return s.ensure(ctx, AccountParams{ClientID: client.ID}, client, nil)
}

func (s *AccountService) ensure(ctx context.Context, p AccountParams, client *ClientRecord, opts []CallOption) (*Account, bool, error) {
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, false, err
	}
	find := func(ctx context.Context) (*Account, error) { return s.find(ctx, &p, client) }
	// Attaching an associate changes an account's business key, so the server would make another.
	if p.AssociateID == 0 {
		account, err := find(ctx)
		if err != nil {
			return nil, false, err
		}
		if account != nil {
			return resource[Account](s.c).Verify(account, false, p.compare(account))
		}
	}
	return resource[Account](s.c).EnsureGuarded(ctx, w, rest.Guard[Account]{Find: find, Holder: accountHolder}, p.compare)
}

func accountHolder(err error) (id int64, taken bool) {
	if e, ok := errors.AsType[*AccountExistsError](err); ok {
		return e.ExistingResourceID, true
	}
	return 0, false
}

// find prefers a live account of exactly p's owners, then one that an associate has joined, then a disabled one.
// It reads p's client, if that is nil, to narrow its lists. Credentials that may not, list every account.
func (s *AccountService) find(ctx context.Context, p *AccountParams, client *ClientRecord) (*Account, error) {
	if client == nil && p.ClientID != 0 {
		var err error
		client, err = s.c.Clients.Get(ctx, p.ClientID)
		if err != nil && rest.StatusOf(err) != http.StatusForbidden {
			return nil, err
		}
	}
	var f AccountFilter
	if client != nil {
		f.ClientTaxID = client.TaxID
	}
	exact := func(a *Account) bool { return a.AssociateID() == p.AssociateID && p.compare(a) == nil }
	active, err := rest.First(s.List(ctx, f), exact) // the usual case, in one request
	if active != nil || err != nil {
		return active, err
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
		case len(diff.Content(diffs)) == 0:
			disabled = a
		}
	}
	switch len(joined) {
	case 0:
		return disabled, err
	case 1:
		return joined[0], nil
	}
	return nil, &MismatchError{Stored: joined[0], Differences: diff.Field("associateId", wire.ID(joined[0].AssociateID()), "")}
}

const (
	activationTimeout = 5 * time.Minute
	firstPoll         = 50 * time.Millisecond
	slowestPoll       = 5 * time.Second
)

// WaitUntilActive polls an account until it has its CVU, for as long as ctx
// allows, or for 5 minutes if ctx has no deadline. If provisioning fails, the
// error matches [ErrAccountDisabled].
func (s *AccountService) WaitUntilActive(ctx context.Context, id int64) (_ *Account, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Accounts.WaitUntilActive")
	defer call.End(&err)
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, activationTimeout)
		defer cancel()
	}
	pauses := wait.NewBackoff(firstPoll, slowestPoll)
	for {
		a, err := s.Get(ctx, id)
		switch {
		case err != nil || a.Status == AccountActive:
			return a, err
		case a.Status == AccountDisabled:
			return nil, &MismatchError{Stored: a, Differences: diff.Void(true, a.Status)}
		}
		if err := pauses.Wait(ctx); err != nil {
			return nil, fmt.Errorf("maxpay: account %d is still %.40q: %w", id, a.Status, err)
		}
	}
}

// ofSameBuyer returns id and the other accounts of its tax id, if the credentials may read them.
func (s *AccountService) ofSameBuyer(ctx context.Context, id int64) ([]int64, error) {
	ids := []int64{id}
	account, err := s.GetWithOwner(ctx, id)
	if rest.StatusOf(err) == http.StatusForbidden || rest.IsAbsent(err) {
		return ids, nil
	}
	if err != nil || account.ClientTaxID() == "" {
		return ids, err
	}
	accounts, err := s.FindByTaxID(ctx, account.ClientTaxID())
	for _, other := range accounts {
		if other.ID != id {
			ids = append(ids, other.ID)
		}
	}
	return ids, err
}
