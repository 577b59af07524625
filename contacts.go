package maxpay

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"strings"
	"time"
)

// ContactService is /contacts: saved recipients of transfers.
type ContactService struct {
	col collection[Contact, *Contact]
}

// Contact is a saved recipient.
type Contact struct {
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	TaxID  string `json:"taxId"`
	CBUCVU string `json:"cbuCvu,omitzero"`
	Alias  string `json:"alias,omitzero"`
	// Entity is the bank, as the server names it.
	Entity           string    `json:"entity,omitzero"`
	CreationDate     time.Time `json:"creationDate,omitzero"`
	ModificationDate time.Time `json:"modificationDate,omitzero"`
}

func (c *Contact) recordID() int64 { return c.ID }

// ContactParams describes a contact. A create needs Name, TaxID, and CBUCVU or Alias.
type ContactParams struct {
	Name   string `json:"name"`
	TaxID  string `json:"taxId"`
	CBUCVU string `json:"cbuCvu,omitzero"`
	Alias  string `json:"alias,omitzero"`
}

func (p *ContactParams) normalize() error {
	return cmp.Or(checkText("name", p.Name), normalizeTaxID(&p.TaxID), checkBankAccount(p.CBUCVU, p.Alias))
}

// matchesAccount reports whether c has p's CBU, CVU or alias, if p gives one.
func (p *ContactParams) matchesAccount(c *Contact) bool {
	return matches(p.CBUCVU, c.CBUCVU) && (p.Alias == "" || strings.EqualFold(p.Alias, c.Alias))
}

func (s *ContactService) prepare(p *ContactParams, opts []CallOption) (write, error) {
	if err := p.normalize(); err != nil {
		return write{}, err
	}
	w, err := newPost(s.col.path, p, opts)
	w.ConflictIsFinal = true // it is how the server says that the account is saved
	return w, err
}

// Create is POST /contacts. Its key is random: a derived one would replay a
// contact that was deleted since. The server refuses a saved account with a 409
// whose code is not documented, which reads as [ErrOutcomeUnknown]; Ensure resolves it.
func (s *ContactService) Create(ctx context.Context, p ContactParams, opts ...CallOption) (*Contact, error) {
	w, err := s.prepare(&p, opts)
	return s.col.create(ctx, &w, err)
}

// Ensure returns the contact with p's CBU, CVU or alias, and creates it if there
// is none. One with another tax id is a [*MismatchError].
func (s *ContactService) Ensure(ctx context.Context, p ContactParams, opts ...CallOption) (contact *Contact, created bool, err error) {
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, false, err
	}
	if contact, err = s.col.findListed(ctx, p.matchesAccount); contact == nil && err == nil {
		contact, err = s.col.create(ctx, &w, nil)
		if created = err == nil; errors.Is(err, ErrOutcomeUnknown) {
			if contact, _ = s.col.findListed(ctx, p.matchesAccount); contact != nil {
				err = nil
			}
		}
	}
	if err != nil {
		return nil, false, err
	}
	return verify(contact, created, func(c *Contact) []Difference {
		var d differences
		differ(&d, "taxId", c.TaxID, p.TaxID)
		return d
	})
}

// Get is GET /contacts/{id}.
func (s *ContactService) Get(ctx context.Context, id int64) (*Contact, error) {
	return s.col.get(ctx, id, nil)
}

// List is GET /contacts.
func (s *ContactService) List(ctx context.Context) iter.Seq2[*Contact, error] {
	return list(ctx, s.col.c, listing[Contact]{path: s.col.path})
}

var contactForm = form{
	names:    []string{"name", "taxId", "cbuCvu", "alias"},
	resolved: []string{"cbuCvu", "alias"},
}

// Update is PUT /contacts/{id}. Fields left empty keep their values, except that
// the server resolves the alias of a new CBUCVU, and the CBUCVU of a new Alias. See [UpdateError].
func (s *ContactService) Update(ctx context.Context, id int64, p ContactParams, opts ...CallOption) (*Contact, error) {
	if err := normalizeOptionalTaxID(&p.TaxID); err != nil {
		return nil, err
	}
	if p.CBUCVU != "" || p.Alias != "" {
		if err := checkBankAccount(p.CBUCVU, p.Alias); err != nil {
			return nil, err
		}
	}
	change := func(c *Contact) error {
		setIfGiven(&c.Name, p.Name)
		setIfGiven(&c.TaxID, p.TaxID)
		if !p.matchesAccount(c) {
			// Both are replaced: the one that was not given would still name the old account.
			c.CBUCVU, c.Alias = p.CBUCVU, p.Alias
		}
		return nil
	}
	return s.col.edit(ctx, id, edit[Contact, *Contact]{form: contactForm, change: change}, opts)
}

// Delete is DELETE /contacts/{id}.
func (s *ContactService) Delete(ctx context.Context, id int64, opts ...CallOption) error {
	return s.col.delete(ctx, id, opts)
}
