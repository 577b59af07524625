package maxpay

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/rest"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// ClientService is /clients: those who are invoiced.
type ClientService struct {
	c *Client
}

// DocumentType is the kind of a client's tax id.
type DocumentType string

// The document types of a client.
const (
	CUIT DocumentType = "CUIT"
	CUIL DocumentType = "CUIL"
)

// ClientRecord is someone who is invoiced. Each branch is a client of its own, with the same TaxID.
type ClientRecord struct {
	ID                     int64        `json:"id"`
	BusinessName           string       `json:"businessName"`
	TaxID                  string       `json:"taxId"`
	DocumentType           DocumentType `json:"documentType"`
	Email                  string       `json:"email,omitzero"`
	ExternalID             string       `json:"externalId,omitzero"`
	BranchExternalCode     string       `json:"branchExternalCode,omitzero"`
	BranchDescription      string       `json:"branchDescription,omitzero"`
	BranchReferenceAddress string       `json:"branchReferenceAddress,omitzero"`
}

func (r *ClientRecord) recordID() int64 { return r.ID }

// UnmarshalJSON also reads a branch that is nested, as one page of the API's
// documentation shows it: branch.externalCode is branchExternalCode, and so for any
// other member. Else a branch would pass for its head office, and an update would erase it.
func (r *ClientRecord) UnmarshalJSON(data []byte) error {
	type Flat ClientRecord
	var both struct {
		Flat
		Branch wire.Members `json:"branch"`
	}
	if err := wire.Decode(data, &both); err != nil {
		return err
	}
	*r = ClientRecord(both.Flat)
	flatFields := map[string]*string{
		"branchExternalCode":     &r.BranchExternalCode,
		"branchDescription":      &r.BranchDescription,
		"branchReferenceAddress": &r.BranchReferenceAddress,
	}
	for nestedName, value := range both.Branch {
		for flatName, field := range flatFields {
			if *field != "" || !strings.EqualFold(flatName, "branch"+nestedName) {
				continue
			}
			if err := wire.Decode(value, field); err != nil {
				return err
			}
		}
	}
	return nil
}

// ClientParams describes a client. A create needs BusinessName and TaxID.
type ClientParams struct {
	// ExternalID is the ERP's identifier, and makes the key. Without it the tax id and branch do.
	ExternalID   string
	BusinessName string
	// TaxID may have hyphens, dots and spaces.
	TaxID string
	// DocumentType is CUIT if a create leaves it empty.
	DocumentType           DocumentType
	Email                  string
	BranchExternalCode     string
	BranchDescription      string
	BranchReferenceAddress string
}

func (p *ClientParams) normalize() error {
	p.DocumentType = cmp.Or(p.DocumentType, CUIT)
	return cmp.Or(
		check.Text("businessName", p.BusinessName),
		check.TaxID(&p.TaxID),
		p.checkDocumentType(),
	)
}

func (p *ClientParams) checkDocumentType() error {
	return check.That(p.DocumentType == "" || p.DocumentType == CUIT || p.DocumentType == CUIL, "documentType", "must be CUIT or CUIL")
}

// encode checks p, fills in its defaults and returns its body.
func (p *ClientParams) encode() ([]byte, error) {
	if err := p.normalize(); err != nil {
		return nil, err
	}
	var b wire.Body
	b.Text("externalId", p.ExternalID)
	b.Text("businessName", p.BusinessName)
	b.Text("taxId", p.TaxID)
	b.Text("documentType", string(p.DocumentType))
	b.Text("email", p.Email)
	b.Text("branchExternalCode", p.BranchExternalCode)
	b.Text("branchDescription", p.BranchDescription)
	b.Text("branchReferenceAddress", p.BranchReferenceAddress)
	return b.Bytes()
}

// compare leaves the name out: it may change in the ERP, and the client is still the same.
func (p *ClientParams) compare(r *ClientRecord) []Difference {
	return slices.Concat(diff.Field("taxId", r.TaxID, p.TaxID), diff.Field("branchExternalCode", r.BranchExternalCode, p.BranchExternalCode))
}

func (s *ClientService) prepare(p *ClientParams, opts []CallOption) (rest.Write, error) {
	body, err := p.encode()
	if err != nil {
		return rest.Write{}, err
	}
	id := identity{"cli", p.ExternalID, [3]string{string(p.DocumentType), p.TaxID, p.BranchExternalCode}}
	return s.c.newCreate(resource[ClientRecord](s.c).Path, body, id, opts)
}

// Create is POST /clients. If the tax id and branch exist, the server returns that client.
func (s *ClientService) Create(ctx context.Context, p ClientParams, opts ...CallOption) (*ClientRecord, error) {
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, err
	}
	return resource[ClientRecord](s.c).Create(ctx, w)
}

// Ensure returns the client with p's tax id and branch, and creates it if there
// is none. It edits nothing: call Update for a name that has changed.
func (s *ClientService) Ensure(ctx context.Context, p ClientParams, opts ...CallOption) (client *ClientRecord, created bool, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Clients.Ensure")
	defer call.End(&err)
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, false, err
	}
	// A client has no creationDate to give a replay away, so it is looked for first.
	client, err = rest.First(s.List(ctx, ClientFilter{TaxID: p.TaxID}), func(r *ClientRecord) bool { return p.compare(r) == nil })
	if client != nil || err != nil {
		return client, false, err
	}
	return resource[ClientRecord](s.c).EnsureGuarded(ctx, w, rest.Guard[ClientRecord]{}, p.compare)
}

// Get is GET /clients/{id}.
func (s *ClientService) Get(ctx context.Context, id int64) (*ClientRecord, error) {
	return resource[ClientRecord](s.c).Get(ctx, id, nil)
}

var clientForm = rest.Form{
	Names: []string{
		"externalId", "businessName", "taxId", "documentType", "email",
		"branchExternalCode", "branchDescription", "branchReferenceAddress",
	},
	Clearable: []string{"externalId", "email", "branchExternalCode", "branchDescription", "branchReferenceAddress"},
}

// Update is PUT /clients/{id}. Fields left empty keep their values. See [WithCleared] and [UpdateError].
func (s *ClientService) Update(ctx context.Context, id int64, p ClientParams, opts ...CallOption) (*ClientRecord, error) {
	if err := cmp.Or(check.OptionalTaxID(&p.TaxID), p.checkDocumentType()); err != nil {
		return nil, err
	}
	change := func(r *ClientRecord) error {
		rest.SetIfGiven(&r.ExternalID, p.ExternalID)
		rest.SetIfGiven(&r.BusinessName, p.BusinessName)
		rest.SetIfGiven(&r.TaxID, p.TaxID)
		rest.SetIfGiven(&r.DocumentType, p.DocumentType)
		rest.SetIfGiven(&r.Email, p.Email)
		rest.SetIfGiven(&r.BranchExternalCode, p.BranchExternalCode)
		rest.SetIfGiven(&r.BranchDescription, p.BranchDescription)
		rest.SetIfGiven(&r.BranchReferenceAddress, p.BranchReferenceAddress)
		return nil
	}
	return resource[ClientRecord](s.c).Edit(ctx, id, rest.Edit[ClientRecord]{Form: clientForm, Change: change}, opts)
}

// ClientFilter narrows a list of clients.
type ClientFilter struct {
	// TaxID gives the head office and every branch.
	TaxID string
}

func (f ClientFilter) forList() rest.Filter[ClientRecord] {
	err := check.OptionalTaxID(&f.TaxID)
	return rest.Filter[ClientRecord]{
		Query: wire.Query{"taxId": f.TaxID}, Err: err,
		Keep: func(r *ClientRecord) bool { return wire.Passes(f.TaxID, r.TaxID) },
	}
}

// List is GET /clients.
func (s *ClientService) List(ctx context.Context, f ClientFilter) iter.Seq2[*ClientRecord, error] {
	return resource[ClientRecord](s.c).List(ctx, f.forList())
}

// Count is the length of [ClientService.List], for one small request.
func (s *ClientService) Count(ctx context.Context, f ClientFilter) (int, error) {
	return resource[ClientRecord](s.c).Count(ctx, f.forList())
}

// Accounts is GET /clients/{id}/receivable-accounts.
func (s *ClientService) Accounts(ctx context.Context, id int64) iter.Seq2[*Account, error] {
	return rest.ListUnder(ctx, resource[Account](s.c), resource[ClientRecord](s.c), id, nil)
}
