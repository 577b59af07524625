package maxpay

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"time"
)

// AssociateService is /associates: drivers, distributors, students and others who collect or pay.
type AssociateService struct {
	col collection[Associate, *Associate]
}

// AssociateStatus is an associate's state.
type AssociateStatus string

// The states of an associate.
const (
	AssociateActive   AssociateStatus = "ACTIVE"
	AssociateDisabled AssociateStatus = "DISABLED"
)

// Associate is a person tied to receivable accounts.
type Associate struct {
	ID               int64           `json:"id"`
	Type             string          `json:"type"`
	Name             string          `json:"name"`
	LastName         string          `json:"lastName"`
	Email            string          `json:"email,omitzero"`
	TaxID            string          `json:"taxId"`
	DocumentNumber   string          `json:"documentNumber"`
	Phone            string          `json:"phone"`
	Address          string          `json:"address,omitzero"`
	ParentID         int64           `json:"parentAssociateId,omitzero"`
	Status           AssociateStatus `json:"status"`
	CreationDate     time.Time       `json:"creationDate,omitzero"`
	ModificationDate time.Time       `json:"modificationDate,omitzero"`
}

func (a *Associate) recordID() int64    { return a.ID }
func (a *Associate) created() time.Time { return a.CreationDate }

// AssociateParams describes an associate. A create needs all but ExternalID, Address
// and ParentID. Email is left to the server, whose documentation disagrees on it.
type AssociateParams struct {
	// ExternalID only makes the key, and is not sent. Without it the tax id does.
	ExternalID string
	// Type is open. The usual ones are DRIVER, DISTRIBUTOR, STUDENT, GUARDIAN, MEMBER and OTHER.
	Type     string
	Name     string
	LastName string
	Email    string
	TaxID    string
	// DocumentNumber is the DNI.
	DocumentNumber string
	// Phone includes the country code.
	Phone    string
	Address  string
	ParentID int64
}

func (p *AssociateParams) normalize() error {
	return cmp.Or(
		checkText("type", p.Type), checkText("name", p.Name), checkText("lastName", p.LastName),
		normalizeTaxID(&p.TaxID), checkText("documentNumber", p.DocumentNumber), checkText("phone", p.Phone),
		checkOptionalID("parentAssociateId", p.ParentID),
	)
}

// encode checks p, fills in its defaults and returns its body.
func (p *AssociateParams) encode() ([]byte, error) {
	if err := p.normalize(); err != nil {
		return nil, err
	}
	b := newBody()
	b.text("type", p.Type)
	b.text("name", p.Name)
	b.text("lastName", p.LastName)
	b.text("email", p.Email)
	b.text("taxId", p.TaxID)
	b.text("documentNumber", p.DocumentNumber)
	b.text("phone", p.Phone)
	b.text("address", p.Address)
	b.id("parentAssociateId", p.ParentID)
	return b.end()
}

func (p *AssociateParams) compare(a *Associate) []Difference {
	var d differences
	differ(&d, "taxId", a.TaxID, p.TaxID)
	d.void(a.Status == AssociateDisabled, string(a.Status))
	return d
}

func (s *AssociateService) prepare(p *AssociateParams, opts []CallOption) (write, error) {
	body, err := p.encode()
	if err != nil {
		return write{}, err
	}
	return s.col.c.newCreate(s.col.path, body, identity{"aso", p.ExternalID, [3]string{p.TaxID}}, opts)
}

// Create is POST /associates. If the tax id exists, the server returns that associate.
func (s *AssociateService) Create(ctx context.Context, p AssociateParams, opts ...CallOption) (*Associate, error) {
	w, err := s.prepare(&p, opts)
	return s.col.create(ctx, &w, err)
}

// Ensure returns the associate with p's tax id, and creates it if there is none.
// It edits nothing. A disabled associate is a [*MismatchError].
func (s *AssociateService) Ensure(ctx context.Context, p AssociateParams, opts ...CallOption) (associate *Associate, created bool, err error) {
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, false, err
	}
	return s.col.ensureGuarded(ctx, &w, guard[Associate]{compare: p.compare})
}

// Get is GET /associates/{id}.
func (s *AssociateService) Get(ctx context.Context, id int64) (*Associate, error) {
	return s.col.get(ctx, id, nil)
}

// List is GET /associates.
func (s *AssociateService) List(ctx context.Context) iter.Seq2[*Associate, error] {
	return list(ctx, s.col.c, listing[Associate]{path: s.col.path})
}

var associateForm = form{
	names:     []string{"type", "name", "lastName", "email", "taxId", "documentNumber", "phone", "address", "parentAssociateId"},
	clearable: []string{"email", "address", "parentAssociateId"},
}

// Update is PUT /associates/{id}. Fields left empty keep their values. See [WithCleared] and [UpdateError].
func (s *AssociateService) Update(ctx context.Context, id int64, p AssociateParams, opts ...CallOption) (*Associate, error) {
	if err := cmp.Or(normalizeOptionalTaxID(&p.TaxID), checkOptionalID("parentAssociateId", p.ParentID)); err != nil {
		return nil, err
	}
	change := func(a *Associate) error {
		setIfGiven(&a.Type, p.Type)
		setIfGiven(&a.Name, p.Name)
		setIfGiven(&a.LastName, p.LastName)
		setIfGiven(&a.Email, p.Email)
		setIfGiven(&a.TaxID, p.TaxID)
		setIfGiven(&a.DocumentNumber, p.DocumentNumber)
		setIfGiven(&a.Phone, p.Phone)
		setIfGiven(&a.Address, p.Address)
		setIfGiven(&a.ParentID, p.ParentID)
		return nil
	}
	return s.col.edit(ctx, id, edit[Associate, *Associate]{form: associateForm, change: change}, opts)
}

// Disable is DELETE /associates/{id}. The associate is kept, as DISABLED.
func (s *AssociateService) Disable(ctx context.Context, id int64, opts ...CallOption) error {
	return s.col.delete(ctx, id, opts)
}

// Activate is POST /associates/{id}/activations.
func (s *AssociateService) Activate(ctx context.Context, id int64, opts ...CallOption) (*Associate, error) {
	return s.col.change(ctx, http.MethodPost, id, "/activations", nil, opts)
}

// Accounts is GET /associates/{id}/receivable-accounts.
func (s *AssociateService) Accounts(ctx context.Context, id int64) iter.Seq2[*Account, error] {
	return listUnder[Account](ctx, &s.col, id, "/receivable-accounts", nil)
}

// RouteSettlements is GET /associates/{id}/route-settlements.
func (s *AssociateService) RouteSettlements(ctx context.Context, id int64) iter.Seq2[*RouteSettlement, error] {
	return listUnder[RouteSettlement](ctx, &s.col, id, "/route-settlements", nil)
}
