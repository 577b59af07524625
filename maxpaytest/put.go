package maxpaytest

import (
	"net/http"
	"slices"
	"time"
)

// edit is the handler of a PUT, as [Behavior.Put] has it. stored gives the
// record as the body of its create, apply writes such a body to the record, and show reads it.
func edit[T any, P input[T]](stored func(*Server, int64) *T, apply func(*Server, *call, *T) reply, show handler) handler {
	return locked(func(s *Server, c *call) reply {
		if s.behavior.Put == PutRefused {
			return refusal(http.StatusMethodNotAllowed, "method-not-allowed", "This record cannot be edited.").reply()
		}
		in := new(T)
		if s.behavior.Put != PutReplaces {
			in = stored(s, c.id)
		}
		if p := decodeOver[T, P](in, c.body); p != nil {
			return p.reply()
		}
		if s.behavior.Put == PutIgnored {
			return show(s, c)
		}
		return apply(s, c, in)
	})
}

func (s *Server) clientAsInput(id int64) *clientInput {
	in := &clientInput{*s.clients.get(id)}
	in.ID = 0
	return in
}

func (s *Server) associateAsInput(id int64) *associateInput {
	a := s.associates.get(id)
	return &associateInput{Associate{
		Type: a.Type, Name: a.Name, LastName: a.LastName, Email: a.Email, TaxID: a.TaxID,
		DocumentNumber: a.DocumentNumber, Phone: a.Phone, Address: a.Address, ParentAssociateID: a.ParentAssociateID,
	}}
}

func (s *Server) contactAsInput(id int64) *contactInput {
	c := s.contacts.get(id)
	return &contactInput{Name: c.Name, TaxID: c.TaxID, CBUCVU: c.CBUCVU, Alias: c.Alias}
}

func (s *Server) webhookAsInput(id int64) *webhookEdit {
	w := s.webhooks.get(id)
	return &webhookEdit{URL: w.URL, Events: slices.Clone(w.Events)}
}

func (s *Server) accountAsInput(id int64) *accountInput {
	a := s.accounts.get(id)
	return &accountInput{ClientID: a.ClientID, AssociateID: a.AssociateID, CurrencyCode: a.CurrencyCode, AliasTemplate: a.AliasTemplate}
}

func (s *Server) receivableAsInput(id int64) *receivableInput {
	in := &receivableInput{s.receivables.get(id).detached()}
	in.ID, in.Status = 0, ""
	in.CreationDate, in.ModificationDate = time.Time{}, time.Time{}
	return in
}
