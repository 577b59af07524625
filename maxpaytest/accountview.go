package maxpaytest

import "time"

type accountJSON struct {
	ID               int64         `json:"id"`
	CVU              *string       `json:"cvu"`
	Alias            *string       `json:"alias"`
	CurrencyCode     string        `json:"currencyCode"`
	Status           string        `json:"status"`
	Owner            ownerJSON     `json:"owner"`
	Stats            *accountStats `json:"stats,omitzero"`
	CreationDate     time.Time     `json:"creationDate"`
	ModificationDate time.Time     `json:"modificationDate"`
}

type accountStats struct {
	PendingAmount Cents `json:"pendingAmount"`
}

type ownerJSON struct {
	Type        string    `json:"type"`
	ID          int64     `json:"id,omitzero"`
	ClientID    int64     `json:"clientId,omitzero"`
	AssociateID int64     `json:"associateId,omitzero"`
	DisplayName string    `json:"displayName,omitzero"`
	TaxID       string    `json:"taxId,omitzero"`
	Client      partyJSON `json:"client,omitzero"`
	Associate   partyJSON `json:"associate,omitzero"`
}

type partyJSON struct {
	DisplayName        string `json:"displayName"`
	TaxID              string `json:"taxId"`
	BranchExternalCode string `json:"branchExternalCode,omitzero"`
}

type ownerChangeJSON struct {
	Account       accountJSON `json:"receivableAccount"`
	PreviousOwner ownerJSON   `json:"previousOwner"`
	NewOwner      ownerJSON   `json:"newOwner"`
}

func ownerOf(a *Account) ownerJSON {
	switch {
	case a.AssociateID == 0:
		return ownerJSON{Type: "CLIENT", ID: a.ClientID}
	case a.ClientID == 0:
		return ownerJSON{Type: "ASSOCIATE", ID: a.AssociateID}
	}
	return ownerJSON{Type: "CLIENT_AND_ASSOCIATE", ClientID: a.ClientID, AssociateID: a.AssociateID}
}

// bareAccount has no stats, as in the create reply and in events.
func bareAccount(a *Account) accountJSON {
	return accountJSON{
		ID: a.ID, CVU: orNull(new(a.CVU)), Alias: orNull(new(a.Alias)), CurrencyCode: a.CurrencyCode, Status: a.Status,
		Owner: ownerOf(a), CreationDate: a.CreationDate, ModificationDate: a.ModificationDate,
	}
}

func (s *Server) viewAccount(a *Account, expand bool) accountJSON {
	view := bareAccount(a)
	view.Stats = &accountStats{a.PendingAmount}
	if !expand {
		return view
	}
	c := s.clientOf(a)
	client, associate := partyJSON{c.BusinessName, c.TaxID, c.BranchExternalCode}, partyJSON{}
	if person := s.associates.get(a.AssociateID); person != nil {
		associate = partyJSON{DisplayName: person.Name + " " + person.LastName, TaxID: person.TaxID}
	}
	switch owner := &view.Owner; {
	case a.AssociateID == 0:
		owner.DisplayName, owner.TaxID = client.DisplayName, client.TaxID
	case a.ClientID == 0:
		owner.DisplayName, owner.TaxID = associate.DisplayName, associate.TaxID
	default:
		owner.Client, owner.Associate = client, associate
	}
	return view
}

func (s *Server) emitAccount(event string, a *Account) {
	s.emit(event, func() any { return map[string]accountJSON{"receivableAccount": bareAccount(a)} })
}
