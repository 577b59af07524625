package maxpay

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/rest"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// ContactService is /contacts: saved recipients of transfers.
type ContactService struct {
	c *Client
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
	return cmp.Or(check.Text("name", p.Name), check.TaxID(&p.TaxID), check.BankAccount(p.CBUCVU, p.Alias))
}

// matchesAccount reports whether c has p's CBU, CVU or alias, if p gives one.
func (p *ContactParams) matchesAccount(c *Contact) bool {
	return wire.Passes(p.CBUCVU, c.CBUCVU) && (p.Alias == "" || strings.EqualFold(p.Alias, c.Alias))
}

func (s *ContactService) prepare(p *ContactParams, opts []CallOption) (rest.Write, error) {
	if err := p.normalize(); err != nil {
		return rest.Write{}, err
	}
	w, err := rest.NewPost(resource[Contact](s.c).Path, p, opts)
	w.ConflictIsFinal = true // it is how the server says that the account is saved
	return w, err
}

// Create is POST /contacts. Its key is random: a derived one would replay a
// contact that was deleted since. The server refuses a saved account with a 409
// whose code is not documented, which reads as [ErrOutcomeUnknown]; Ensure resolves it.
func (s *ContactService) Create(ctx context.Context, p ContactParams, opts ...CallOption) (*Contact, error) {
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, err
	}
	return resource[Contact](s.c).Create(ctx, w)
}

// Ensure returns the contact with p's CBU, CVU or alias, and creates it if there
// is none. One with another tax id is a [*MismatchError].
func (s *ContactService) Ensure(ctx context.Context, p ContactParams, opts ...CallOption) (contact *Contact, created bool, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Contacts.Ensure")
	defer call.End(&err)
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, false, err
	}
	find := func() (*Contact, error) {
		return rest.First(resource[Contact](s.c).Paged(nil).Complete(ctx), p.matchesAccount)
	}
	contact, err = find()
	if contact == nil && err == nil {
		contact, err = resource[Contact](s.c).Create(ctx, w)
		created = err == nil
	}
	if errors.Is(err, ErrOutcomeUnknown) {
		contact, _ = find()
	}
	if contact == nil {
		return nil, false, err
	}
	return resource[Contact](s.c).Verify(contact, created, diff.Field("taxId", contact.TaxID, p.TaxID))
}

// Get is GET /contacts/{id}.
func (s *ContactService) Get(ctx context.Context, id int64) (*Contact, error) {
	return resource[Contact](s.c).Get(ctx, id, nil)
}

// List is GET /contacts.
func (s *ContactService) List(ctx context.Context) iter.Seq2[*Contact, error] {
	return resource[Contact](s.c).List(ctx, rest.Filter[Contact]{})
}

var contactForm = rest.Form{
	Names:    []string{"name", "taxId", "cbuCvu", "alias"},
	Resolved: []string{"cbuCvu", "alias"},
}

// Update is PUT /contacts/{id}. Fields left empty keep their values, except that
// the server resolves the alias of a new CBUCVU, and the CBUCVU of a new Alias. See [UpdateError].
func (s *ContactService) Update(ctx context.Context, id int64, p ContactParams, opts ...CallOption) (*Contact, error) {
	if err := check.OptionalTaxID(&p.TaxID); err != nil {
		return nil, err
	}
	if p.CBUCVU != "" || p.Alias != "" {
		if err := check.BankAccount(p.CBUCVU, p.Alias); err != nil {
			return nil, err
		}
	}
	change := func(c *Contact) error {
		rest.SetIfGiven(&c.Name, p.Name)
		rest.SetIfGiven(&c.TaxID, p.TaxID)
		if !p.matchesAccount(c) {
			// Both are replaced: the one that was not given would still name the old account.
			c.CBUCVU, c.Alias = p.CBUCVU, p.Alias
		}
		return nil
	}
	return resource[Contact](s.c).Edit(ctx, id, rest.Edit[Contact]{Form: contactForm, Change: change}, opts)
}

// Delete is DELETE /contacts/{id}.
func (s *ContactService) Delete(ctx context.Context, id int64, opts ...CallOption) error {
	return resource[Contact](s.c).Delete(ctx, id, opts)
}
