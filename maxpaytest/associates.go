package maxpaytest

import "time"

// Associate is a person who collects or pays, such as a driver.
type Associate struct {
	ID                int64     `json:"id"`
	Type              string    `json:"type"`
	Name              string    `json:"name"`
	LastName          string    `json:"lastName"`
	Email             string    `json:"email"`
	TaxID             string    `json:"taxId"`
	DocumentNumber    string    `json:"documentNumber"`
	Phone             string    `json:"phone"`
	Address           string    `json:"address,omitzero"`
	ParentAssociateID int64     `json:"parentAssociateId,omitzero"`
	Status            string    `json:"status"`
	CreationDate      time.Time `json:"creationDate"`
	ModificationDate  time.Time `json:"modificationDate"`
}

type associateInput struct{ Associate }

func (in *associateInput) check(v *invalidParams) {
	v.serverSet(in.ID, in.Status, in.CreationDate, in.ModificationDate)
	v.required("type", in.Type)
	v.required("name", in.Name)
	v.required("lastName", in.LastName)
	v.required("email", in.Email)
	v.taxID("taxId", &in.TaxID)
	v.required("documentNumber", in.DocumentNumber)
	v.required("phone", in.Phone)
}

func (s *Server) createAssociate(_ *call, in *associateInput) reply {
	if existing := s.associateByTaxID[in.TaxID]; existing != nil {
		return existingRecord(existing.ID, *existing)
	}
	if p := s.checkOwners(0, in.ParentAssociateID); p != nil {
		return p.reply()
	}
	a := in.Associate
	a.ID, a.Status, a.CreationDate, a.ModificationDate = s.associates.nextID(), active, s.stamp(), s.stamp()
	put(&s.associateByTaxID, a.TaxID, s.associates.insert(a, s.now))
	return created("associates", a.ID, a)
}

func (s *Server) getAssociate(c *call) reply { return found(*s.associates.get(c.id)) }

func (s *Server) updateAssociate(c *call, in *associateInput) reply {
	stored := s.associates.get(c.id)
	if other := s.associateByTaxID[in.TaxID]; other != nil && other != stored {
		return unprocessable("associate-already-exists", "Another associate has this tax id.").reply()
	}
	if p := s.checkOwners(0, in.ParentAssociateID); p != nil {
		return p.reply()
	}
	delete(s.associateByTaxID, stored.TaxID)
	in.ID, in.Status, in.CreationDate, in.ModificationDate = stored.ID, stored.Status, stored.CreationDate, s.stamp()
	*stored = in.Associate
	s.associateByTaxID[stored.TaxID] = stored
	return found(*stored)
}

func (s *Server) disableAssociate(c *call) reply {
	a := s.associates.get(c.id)
	a.Status, a.ModificationDate = disabled, s.stamp()
	return noContent()
}

func (s *Server) activateAssociate(c *call) reply {
	a := s.associates.get(c.id)
	a.Status, a.ModificationDate = active, s.stamp()
	return found(*a)
}

func (s *Server) listAssociates(c *call) reply {
	l := listOf(s.parseQuery(c), s.associates.sorted())
	where(l, l.taxID("taxId"), func(a *Associate) string { return a.TaxID })
	where(l, l.Get("status"), func(a *Associate) string { return a.Status })
	return page(s, l, copied)
}
