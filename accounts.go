package maxpay

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"time"
)

// AccountService is /receivable-accounts.
type AccountService struct {
	col collection[Account, *Account]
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
		check(p.ClientID != 0 || p.AssociateID != 0, "clientId", "or associateId is required"),
		checkOptionalID("clientId", p.ClientID), checkOptionalID("associateId", p.AssociateID),
		normalizeCurrency(&p.Currency),
	)
}

// encode checks p, fills in its defaults and returns its body.
func (p *AccountParams) encode() ([]byte, error) {
	if err := p.normalize(); err != nil {
		return nil, err
	}
	b := newBody()
	b.id("clientId", p.ClientID)
	b.id("associateId", p.AssociateID)
	b.text("currencyCode", p.Currency)
	b.text("aliasTemplate", p.AliasTemplate)
	return b.end()
}

func (s *AccountService) prepare(p *AccountParams, opts []CallOption) (write, error) {
	body, err := p.encode()
	if err != nil {
		return write{}, err
	}
	id := identity{"rac", p.ExternalID, [3]string{p.Currency, formatID(p.ClientID), formatID(p.AssociateID)}}
	return s.col.c.newCreate(s.col.path, body, id, opts)
}

// Create is POST /receivable-accounts. The account starts as PROVISIONING. If its
// owners have one already, the error is an [*AccountExistsError].
func (s *AccountService) Create(ctx context.Context, p AccountParams, opts ...CallOption) (*Account, error) {
	w, err := s.prepare(&p, opts)
	return s.col.create(ctx, &w, err)
}

// Get is GET /receivable-accounts/{id}.
func (s *AccountService) Get(ctx context.Context, id int64) (*Account, error) {
	return s.col.get(ctx, id, nil)
}

// GetWithOwner is Get with the owner's names and tax ids.
func (s *AccountService) GetWithOwner(ctx context.Context, id int64) (*Account, error) {
	return s.col.get(ctx, id, query{"expand": "owner"})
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

func (s *AccountService) listing(f AccountFilter) listing[Account] {
	err := normalizeOptionalTaxID(&f.ClientTaxID)
	return listing[Account]{
		path: s.col.path, err: err,
		query: query{
			"clientTaxId": f.ClientTaxID, "branchExternalCode": f.BranchExternalCode, "status": string(f.Status),
			"expand": when(f.ExpandOwner || f.ClientTaxID != "", "owner"),
		},
		keep: func(a *Account) bool {
			if f.ClientTaxID != "" && (a.ClientID() == 0 || !matches(a.ClientTaxID(), f.ClientTaxID)) {
				return false
			}
			return matches(f.Status, a.Status)
		},
	}
}

// List is GET /receivable-accounts.
func (s *AccountService) List(ctx context.Context, f AccountFilter) iter.Seq2[*Account, error] {
	return list(ctx, s.col.c, s.listing(f))
}

// Count is the length of [AccountService.List], for one small request.
func (s *AccountService) Count(ctx context.Context, f AccountFilter) (int, error) {
	return count(ctx, s.col.c, s.listing(f))
}

// FindByTaxID returns the accounts of the clients with a CUIT or CUIL, branches
// included, whatever their status.
func (s *AccountService) FindByTaxID(ctx context.Context, taxID string) ([]*Account, error) {
	if err := normalizeTaxID(&taxID); err != nil {
		return nil, err
	}
	return s.listAll(ctx, AccountFilter{ClientTaxID: taxID})
}

// listAll is List over every status, whatever f.Status says.
func (s *AccountService) listAll(ctx context.Context, f AccountFilter) ([]*Account, error) {
	var all []*Account
	index := map[int64]int{}
	// In the order in which an account goes through them, so that one which moves on meanwhile is still seen.
	for _, f.Status = range []AccountStatus{AccountProvisioning, AccountActive, AccountDisabled} {
		for a, err := range s.List(ctx, f) {
			if err != nil {
				return nil, err
			}
			if i, moved := index[a.ID]; moved {
				all[i] = a
			} else {
				index[a.ID], all = len(all), append(all, a)
			}
		}
	}
	return all, nil
}

var ownersForm = form{names: []string{"clientId", "associateId"}, changesOnly: true}

// AttachAssociate is PUT /receivable-accounts/{id}. It sends nothing if the
// account has that associate already. See [UpdateError].
func (s *AccountService) AttachAssociate(ctx context.Context, id, associateID int64, opts ...CallOption) (*Account, error) {
	if err := checkID("associateId", associateID); err != nil {
		return nil, err
	}
	change := func(a *Account) error {
		a.Owner = Owner{Type: OwnerJoint, ClientID: a.ClientID(), AssociateID: associateID}
		return nil
	}
	owners := func(a *Account) (members, error) {
		return membersOf(&Owner{ClientID: a.ClientID(), AssociateID: a.AssociateID()})
	}
	return s.col.edit(ctx, id, edit[Account, *Account]{form: ownersForm, change: change, members: owners}, opts)
}

// Disable is PUT /receivable-accounts/{id}/status.
func (s *AccountService) Disable(ctx context.Context, id int64, opts ...CallOption) (*Account, error) {
	return update(ctx, &s.col, http.MethodPut, id, "/status", &statusBody[AccountStatus]{AccountDisabled}, nil, opts)
}

// Delete is DELETE /receivable-accounts/{id}, which another page of the API's
// documentation gives as the way to disable an account.
func (s *AccountService) Delete(ctx context.Context, id int64, opts ...CallOption) error {
	return s.col.delete(ctx, id, opts)
}

// Activate is POST /receivable-accounts/{id}/activations.
func (s *AccountService) Activate(ctx context.Context, id int64, opts ...CallOption) (*Account, error) {
	return s.col.change(ctx, http.MethodPost, id, "/activations", nil, opts)
}

// ChangeOperator is POST /receivable-accounts/{id}/operator-changes. Its shapes are not documented.
func (s *AccountService) ChangeOperator(ctx context.Context, id int64, body json.RawMessage, opts ...CallOption) (json.RawMessage, error) {
	_, reply, err := s.col.act(ctx, http.MethodPost, id, "/operator-changes", body, opts)
	return reply, err
}

// SubmitBatch is POST /receivable-accounts/batches. Its shapes are not documented.
func (s *AccountService) SubmitBatch(ctx context.Context, body json.RawMessage, opts ...CallOption) (json.RawMessage, error) {
	return s.col.c.postRaw(ctx, s.col.path+"/batches", body, opts)
}

// Receivables is GET /receivable-accounts/{id}/receivables.
func (s *AccountService) Receivables(ctx context.Context, id int64) iter.Seq2[*Receivable, error] {
	return listUnder[Receivable](ctx, &s.col, id, "/receivables", nil)
}

// Movements is GET /receivable-accounts/{id}/movements.
func (s *AccountService) Movements(ctx context.Context, id int64, f MovementFilter) iter.Seq2[*Movement, error] {
	return listUnder[Movement](ctx, &s.col, id, "/movements", f.query())
}

// Settlements is GET /receivable-accounts/{id}/settlements. from may be the zero time.
func (s *AccountService) Settlements(ctx context.Context, id int64, from time.Time) iter.Seq2[*Settlement, error] {
	return listUnder[Settlement](ctx, &s.col, id, "/settlements", query{"fromDate": formatTime(from)})
}
