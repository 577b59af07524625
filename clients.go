package maxpay

import (
	"cmp"
	"context"
	"iter"
	"strings"
)

// ClientService is /clients: those who are invoiced.
type ClientService struct {
	col collection[ClientRecord, *ClientRecord]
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
		Branch members `json:"branch"`
	}
	if err := decode(data, &both); err != nil {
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
			if err := decode(value, field); err != nil {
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
		checkText("businessName", p.BusinessName),
		normalizeTaxID(&p.TaxID),
		p.checkDocumentType(),
	)
}

func (p *ClientParams) checkDocumentType() error {
	return check(p.DocumentType == "" || p.DocumentType == CUIT || p.DocumentType == CUIL, "documentType", "must be CUIT or CUIL")
}

// encode checks p, fills in its defaults and returns its body.
func (p *ClientParams) encode() ([]byte, error) {
	if err := p.normalize(); err != nil {
		return nil, err
	}
	b := newBody()
	b.text("externalId", p.ExternalID)
	b.text("businessName", p.BusinessName)
	b.text("taxId", p.TaxID)
	b.text("documentType", string(p.DocumentType))
	b.text("email", p.Email)
	b.text("branchExternalCode", p.BranchExternalCode)
	b.text("branchDescription", p.BranchDescription)
	b.text("branchReferenceAddress", p.BranchReferenceAddress)
	return b.end()
}

// compare leaves the name out: it may change in the ERP, and the client is still the same.
func (p *ClientParams) compare(r *ClientRecord) []Difference {
	var d differences
	differ(&d, "taxId", r.TaxID, p.TaxID)
	differ(&d, "branchExternalCode", r.BranchExternalCode, p.BranchExternalCode)
	return d
}

func (s *ClientService) prepare(p *ClientParams, opts []CallOption) (write, error) {
	body, err := p.encode()
	if err != nil {
		return write{}, err
	}
	id := identity{"cli", p.ExternalID, [3]string{string(p.DocumentType), p.TaxID, p.BranchExternalCode}}
	return s.col.c.newCreate(s.col.path, body, id, opts)
}

// Create is POST /clients. If the tax id and branch exist, the server returns that client.
func (s *ClientService) Create(ctx context.Context, p ClientParams, opts ...CallOption) (*ClientRecord, error) {
	w, err := s.prepare(&p, opts)
	return s.col.create(ctx, &w, err)
}

// Ensure returns the client with p's tax id and branch, and creates it if there
// is none. It edits nothing: call Update for a name that has changed.
func (s *ClientService) Ensure(ctx context.Context, p ClientParams, opts ...CallOption) (client *ClientRecord, created bool, err error) {
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, false, err
	}
	// A client has no creationDate to give a replay away, so it is looked for first.
	client, err = first(s.List(ctx, ClientFilter{TaxID: p.TaxID}), func(r *ClientRecord) bool { return p.compare(r) == nil })
	if client != nil || err != nil {
		return client, false, err
	}
	return s.col.ensureGuarded(ctx, &w, guard[ClientRecord]{compare: p.compare})
}

// Get is GET /clients/{id}.
func (s *ClientService) Get(ctx context.Context, id int64) (*ClientRecord, error) {
	return s.col.get(ctx, id, nil)
}

var clientForm = form{
	names: []string{
		"externalId", "businessName", "taxId", "documentType", "email",
		"branchExternalCode", "branchDescription", "branchReferenceAddress",
	},
	clearable: []string{"externalId", "email", "branchExternalCode", "branchDescription", "branchReferenceAddress"},
}

// Update is PUT /clients/{id}. Fields left empty keep their values. See [WithCleared] and [UpdateError].
func (s *ClientService) Update(ctx context.Context, id int64, p ClientParams, opts ...CallOption) (*ClientRecord, error) {
	if err := cmp.Or(normalizeOptionalTaxID(&p.TaxID), p.checkDocumentType()); err != nil {
		return nil, err
	}
	change := func(r *ClientRecord) error {
		setIfGiven(&r.ExternalID, p.ExternalID)
		setIfGiven(&r.BusinessName, p.BusinessName)
		setIfGiven(&r.TaxID, p.TaxID)
		setIfGiven(&r.DocumentType, p.DocumentType)
		setIfGiven(&r.Email, p.Email)
		setIfGiven(&r.BranchExternalCode, p.BranchExternalCode)
		setIfGiven(&r.BranchDescription, p.BranchDescription)
		setIfGiven(&r.BranchReferenceAddress, p.BranchReferenceAddress)
		return nil
	}
	return s.col.edit(ctx, id, edit[ClientRecord, *ClientRecord]{form: clientForm, change: change}, opts)
}

// ClientFilter narrows a list of clients.
type ClientFilter struct {
	// TaxID gives the head office and every branch.
	TaxID string
}

func (s *ClientService) listing(f ClientFilter) listing[ClientRecord] {
	err := normalizeOptionalTaxID(&f.TaxID)
	return listing[ClientRecord]{
		path: s.col.path, query: query{"taxId": f.TaxID}, err: err,
		keep: func(r *ClientRecord) bool { return matches(f.TaxID, r.TaxID) },
	}
}

// List is GET /clients.
func (s *ClientService) List(ctx context.Context, f ClientFilter) iter.Seq2[*ClientRecord, error] {
	return list(ctx, s.col.c, s.listing(f))
}

// Count is the length of [ClientService.List], for one small request.
func (s *ClientService) Count(ctx context.Context, f ClientFilter) (int, error) {
	return count(ctx, s.col.c, s.listing(f))
}

// Accounts is GET /clients/{id}/receivable-accounts.
func (s *ClientService) Accounts(ctx context.Context, id int64) iter.Seq2[*Account, error] {
	return listUnder[Account](ctx, &s.col, id, "/receivable-accounts", nil)
}
