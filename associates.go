package maxpay

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"slices"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/rest"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// AssociateService is /associates: drivers, distributors, students and others who collect or pay.
type AssociateService struct {
	c *Client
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
		check.Text("type", p.Type), check.Text("name", p.Name), check.Text("lastName", p.LastName),
		check.TaxID(&p.TaxID), check.Text("documentNumber", p.DocumentNumber), check.Text("phone", p.Phone),
		check.OptionalID("parentAssociateId", p.ParentID),
	)
}

// encode checks p, fills in its defaults and returns its body.
func (p *AssociateParams) encode() ([]byte, error) {
	if err := p.normalize(); err != nil {
		return nil, err
	}
	var b wire.Body
	b.Text("type", p.Type)
	b.Text("name", p.Name)
	b.Text("lastName", p.LastName)
	b.Text("email", p.Email)
	b.Text("taxId", p.TaxID)
	b.Text("documentNumber", p.DocumentNumber)
	b.Text("phone", p.Phone)
	b.Text("address", p.Address)
	b.ID("parentAssociateId", p.ParentID)
	return b.Bytes()
}

func (p *AssociateParams) compare(a *Associate) []Difference {
	return slices.Concat(diff.Field("taxId", a.TaxID, p.TaxID), diff.Void(a.Status == AssociateDisabled, a.Status))
}

func (s *AssociateService) prepare(p *AssociateParams, opts []CallOption) (rest.Write, error) {
	body, err := p.encode()
	if err != nil {
		return rest.Write{}, err
	}
	return s.c.newCreate(resource[Associate](s.c).Path, body, identity{"aso", p.ExternalID, [3]string{p.TaxID}}, opts)
}

// Create is POST /associates. If the tax id exists, the server returns that associate.
func (s *AssociateService) Create(ctx context.Context, p AssociateParams, opts ...CallOption) (*Associate, error) {
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, err
	}
	return resource[Associate](s.c).Create(ctx, w)
}

// Ensure returns the associate with p's tax id, and creates it if there is none.
// It edits nothing. A disabled associate is a [*MismatchError].
func (s *AssociateService) Ensure(ctx context.Context, p AssociateParams, opts ...CallOption) (associate *Associate, created bool, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Associates.Ensure")
	defer call.End(&err)
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, false, err
	}
	return resource[Associate](s.c).EnsureGuarded(ctx, w, rest.Guard[Associate]{}, p.compare)
}

// Get is GET /associates/{id}.
func (s *AssociateService) Get(ctx context.Context, id int64) (*Associate, error) {
	return resource[Associate](s.c).Get(ctx, id, nil)
}

// List is GET /associates.
func (s *AssociateService) List(ctx context.Context) iter.Seq2[*Associate, error] {
	return resource[Associate](s.c).List(ctx, rest.Filter[Associate]{})
}

var associateForm = rest.Form{
	Names:     []string{"type", "name", "lastName", "email", "taxId", "documentNumber", "phone", "address", "parentAssociateId"},
	Clearable: []string{"email", "address", "parentAssociateId"},
}

// Update is PUT /associates/{id}. Fields left empty keep their values. See [WithCleared] and [UpdateError].
func (s *AssociateService) Update(ctx context.Context, id int64, p AssociateParams, opts ...CallOption) (*Associate, error) {
	if err := cmp.Or(check.OptionalTaxID(&p.TaxID), check.OptionalID("parentAssociateId", p.ParentID)); err != nil {
		return nil, err
	}
	change := func(a *Associate) error {
		rest.SetIfGiven(&a.Type, p.Type)
		rest.SetIfGiven(&a.Name, p.Name)
		rest.SetIfGiven(&a.LastName, p.LastName)
		rest.SetIfGiven(&a.Email, p.Email)
		rest.SetIfGiven(&a.TaxID, p.TaxID)
		rest.SetIfGiven(&a.DocumentNumber, p.DocumentNumber)
		rest.SetIfGiven(&a.Phone, p.Phone)
		rest.SetIfGiven(&a.Address, p.Address)
		rest.SetIfGiven(&a.ParentID, p.ParentID)
		return nil
	}
	return resource[Associate](s.c).Edit(ctx, id, rest.Edit[Associate]{Form: associateForm, Change: change}, opts)
}

// Disable is DELETE /associates/{id}. The associate is kept, as DISABLED.
func (s *AssociateService) Disable(ctx context.Context, id int64, opts ...CallOption) error {
	return resource[Associate](s.c).Delete(ctx, id, opts)
}

// Activate is POST /associates/{id}/activations.
func (s *AssociateService) Activate(ctx context.Context, id int64, opts ...CallOption) (*Associate, error) {
	return resource[Associate](s.c).Change(ctx, http.MethodPost, id, "/activations", nil, opts)
}

// Accounts is GET /associates/{id}/receivable-accounts.
func (s *AssociateService) Accounts(ctx context.Context, id int64) iter.Seq2[*Account, error] {
	return rest.ListUnder(ctx, resource[Account](s.c), resource[Associate](s.c), id, nil)
}

// RouteSettlements is GET /associates/{id}/route-settlements.
func (s *AssociateService) RouteSettlements(ctx context.Context, id int64) iter.Seq2[*RouteSettlement, error] {
	return rest.ListUnder(ctx, resource[RouteSettlement](s.c), resource[Associate](s.c), id, nil)
}
