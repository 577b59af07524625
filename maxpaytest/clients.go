package maxpaytest

import "time"

// Client is someone who is invoiced.
type Client struct {
	ID                     int64  `json:"id"`
	BusinessName           string `json:"businessName"`
	TaxID                  string `json:"taxId"`
	DocumentType           string `json:"documentType"`
	Email                  string `json:"email,omitzero"`
	ExternalID             string `json:"externalId,omitzero"`
	BranchExternalCode     string `json:"branchExternalCode,omitzero"`
	BranchDescription      string `json:"branchDescription,omitzero"`
	BranchReferenceAddress string `json:"branchReferenceAddress,omitzero"`
	// CreationDate orders the list. The API does not show it.
	CreationDate time.Time `json:"-"`
}

type clientJSON struct {
	*Client
	BranchExternalCode     *string `json:"branchExternalCode"`
	BranchDescription      *string `json:"branchDescription"`
	BranchReferenceAddress *string `json:"branchReferenceAddress"`
}

func viewClient(stored *Client) clientJSON {
	c := *stored
	return clientJSON{&c, orNull(&c.BranchExternalCode), orNull(&c.BranchDescription), orNull(&c.BranchReferenceAddress)}
}

type clientInput struct{ Client }

func (in *clientInput) check(v *invalidParams) {
	v.unless(in.ID == 0, "id", "is set by the server")
	v.required("businessName", in.BusinessName)
	v.taxID("taxId", &in.TaxID)
	v.oneOf("documentType", in.DocumentType, "CUIT", "CUIL")
}

type clientKey struct{ documentType, taxID, branch string }

func (c *Client) key() clientKey { return clientKey{c.DocumentType, c.TaxID, c.BranchExternalCode} }

func (s *Server) insertClient(c Client, at time.Time) *Client {
	c.ID, c.CreationDate = s.clients.nextID(), at
	stored := s.clients.insert(c, at)
	put(&s.clientByKey, c.key(), stored)
	return stored
}

func (s *Server) createClient(_ *call, in *clientInput) reply {
	if existing := s.clientByKey[in.key()]; existing != nil {
		return existingRecord(existing.ID, viewClient(existing))
	}
	c := s.insertClient(in.Client, s.stamp())
	return created("clients", c.ID, viewClient(c))
}

// existingRecord answers a create that met its business key.
func existingRecord(id int64, value any) reply {
	r := found(value)
	r.resourceID = id
	return r
}

func (s *Server) getClient(c *call) reply { return found(viewClient(s.clients.get(c.id))) }

func (s *Server) updateClient(c *call, in *clientInput) reply {
	stored := s.clients.get(c.id)
	if other := s.clientByKey[in.key()]; other != nil && other != stored {
		return unprocessable("client-already-exists", "Another client has this tax id and branch.").reply()
	}
	if in.TaxID != stored.TaxID {
		s.clientsByTaxID.reset()
		s.accountsByTaxID.reset()
	}
	delete(s.clientByKey, stored.key())
	in.ID, in.CreationDate = stored.ID, stored.CreationDate
	*stored = in.Client
	s.clientByKey[stored.key()] = stored
	return found(viewClient(stored))
}

func (s *Server) listClients(c *call) reply {
	l := listOf(s.parseQuery(c, "taxId"), s.clients.sorted())
	whereIndexed(l, l.taxID("taxId"), &s.clientsByTaxID)
	where(l, l.Get("externalId"), func(c *Client) string { return c.ExternalID })
	where(l, l.Get("branchExternalCode"), func(c *Client) string { return c.BranchExternalCode })
	return page(s, l, viewClient)
}
