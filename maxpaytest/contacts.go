package maxpaytest

import (
	"cmp"
	"fmt"
	"time"
)

// Contact is a saved destination for transfers.
type Contact struct {
	ID               int64     `json:"id"`
	Name             string    `json:"name"`
	CBUCVU           string    `json:"cbuCvu"`
	Alias            string    `json:"alias"`
	TaxID            string    `json:"taxId"`
	Entity           string    `json:"entity"`
	CreationDate     time.Time `json:"creationDate"`
	ModificationDate time.Time `json:"modificationDate"`
}

type contactInput struct {
	Name   string `json:"name"`
	TaxID  string `json:"taxId"`
	CBUCVU string `json:"cbuCvu"`
	Alias  string `json:"alias"`
}

func (in *contactInput) check(v *invalidParams) {
	v.required("name", in.Name)
	v.taxID("taxId", &in.TaxID)
	v.bankAddress("", in.CBUCVU, in.Alias)
}

// fillContact writes the input into c, and makes up the half of the address that a bank would give.
func (s *Server) fillContact(c *Contact, in *contactInput) *problem {
	for _, other := range s.contacts.entries {
		if other.row != c && (other.row.CBUCVU == in.CBUCVU || other.row.Alias == in.Alias) {
			return conflict("contact-already-exists", "A contact with this CBU, CVU or alias is already saved.", 0)
		}
	}
	c.Name, c.TaxID, c.Entity, c.ModificationDate = in.Name, in.TaxID, "Banco de Prueba", s.stamp()
	c.CBUCVU = cmp.Or(in.CBUCVU, cbuOf(c.ID))
	c.Alias = cmp.Or(in.Alias, fmt.Sprintf("fake.contacto.%d", c.ID))
	return nil
}

func (s *Server) createContact(_ *call, in *contactInput) reply {
	c := Contact{ID: s.contacts.nextID(), CreationDate: s.stamp()}
	if p := s.fillContact(&c, in); p != nil {
		return p.reply()
	}
	s.contacts.insert(c, s.now)
	return created("contacts", c.ID, c)
}

func (s *Server) getContact(c *call) reply { return found(*s.contacts.get(c.id)) }

func (s *Server) updateContact(c *call, in *contactInput) reply {
	if p := s.fillContact(s.contacts.get(c.id), in); p != nil {
		return p.reply()
	}
	return s.getContact(c)
}

func (s *Server) deleteContact(c *call) reply {
	s.contacts.remove(c.id)
	return noContent()
}

func (s *Server) listContacts(c *call) reply {
	l := listOf(s.parseQuery(c), s.contacts.sorted())
	where(l, l.taxID("taxId"), func(c *Contact) string { return c.TaxID })
	return page(s, l, copied)
}
