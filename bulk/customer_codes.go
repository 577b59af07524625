package bulk

import (
	"context"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// resolveCodes gives its buyer's tax id to each row that has only a customer code, or ends the row.
// From here on, such a row is like any other.
func (s *session) resolveCodes(ctx context.Context, steps []*step) {
	byCode := xslices.Filter(steps, func(st *step) bool { return st.Document.buyerCode() != "" })
	if !slices.ContainsFunc(byCode, (*step).isWanted) {
		return
	}
	index := s.readClientIndex(ctx)
	for _, st := range byCode { // a rejected invoice needs its buyer too, as a note may name it
		resolved, obstacle := index.resolve(st.Document)
		switch {
		case obstacle == nil:
			st.Document = resolved
		case st.closesNothing:
			st.findOnly = false
		case st.findOnly && obstacle.outcome == Rejected:
			st.findOnly, st.buyerDoubt = false, obstacle.reason
		case st.isWanted():
			// With no buyer it cannot be looked for, whatever else it asked for.
			*st = step{Row: Row{Document: st.Document}, line: st.line}
			st.finish(obstacle.outcome, obstacle.reason)
		}
	}
	finishRepeats(steps) // two codes may have turned out to be one buyer
}

func (st *step) hasBuyerDoubt() bool { return st.buyerDoubt != nil }

// judgeBuyerless leaves skipped the annulled or paid rows whose code names no buyer, if the company has
// nothing that they could change. Their record may be on any account, so only its whole list can show that.
func (p *plan) judgeBuyerless(snap *snapshot) {
	rows := xslices.Filter(p.steps, (*step).hasBuyerDoubt)
	if len(rows) == 0 {
		return
	}
	var index samedoc.Index
	for i, r := range snap.records {
		index.Add(r.identity(), i)
	}
	for _, st := range rows {
		d := st.Document
		mayNeedChange := func(position int) bool {
			r := snap.records[position]
			agrees := (d.Annulled && r.disabled()) || (!d.Annulled && r.isCollected())
			return !agrees && samedoc.Compare(d.identity(nil), r.identity(), true) >= samedoc.UnclearSeries
		}
		if !snap.wholeCompany || slices.ContainsFunc(index.Search(d.identity(nil)), mayNeedChange) {
			st.finish(Rejected, st.buyerDoubt)
		}
	}
}

// resolve returns a copy of a document with the tax id and branch that its code stands for.
func (index *clientIndex) resolve(d *Document) (*Document, *verdict) {
	if !index.complete {
		return nil, &verdict{NotAttempted, unreadClients}
	}
	code, name := d.buyerCode(), foldName(d.BusinessName)
	if len(index.byLooseCode[looseCode(code)]) == 0 && name == "consumidorfinal" {
		return nil, &verdict{Skipped, outcome.NoBuyer}
	}
	holders, doubt := index.findHolders(code, name)
	if doubt != nil {
		return nil, &verdict{Rejected, doubt}
	}

	client := holders[0]
	resolved := *d
	resolved.TaxID, resolved.DocumentType = client.TaxID, client.DocumentType
	if name == "" {
		resolved.BusinessName = client.BusinessName
	}
	coversBranch := func(c *maxpay.ClientRecord) bool {
		return c.BranchExternalCode == "" || c.BranchExternalCode == d.BranchCode
	}
	switch {
	case d.BranchCode == "" && len(holders) == 1:
		resolved.BranchCode = client.BranchExternalCode
		resolved.HeadOffice = resolved.BranchCode == "" && (d.HeadOffice || index.branched[client.TaxID])
	case d.BranchCode != "" && !slices.ContainsFunc(holders, coversBranch):
		return nil, &verdict{Rejected, outcome.Fill(codeOfOtherBranch, code, client.BranchExternalCode, d.BranchCode)}
	}
	return &resolved, nil
}

// findHolders returns the clients that a row's code stands for, all of one CUIT, or why that is not sure. name is folded.
func (index *clientIndex) findHolders(code, name string) ([]*maxpay.ClientRecord, *Reason) {
	alike := index.byLooseCode[looseCode(code)]
	if len(alike) == 0 {
		return nil, outcome.Fill(unknownCode, code)
	}
	hasName := func(c *maxpay.ClientRecord) bool { return name != "" && foldName(c.BusinessName) == name }

	holders := index.withCode(code)
	mayBeAnother := mayHaveLostZeros(code) && len(holders) < len(alike)
	if len(holders) == 0 || mayBeAnother {
		// The code alone does not tell, so the name has to.
		named := xslices.Filter(alike, hasName)
		if len(named) == 0 || otherCode(named, named[0].ExternalID) != nil {
			return nil, outcome.Fill(unclearCode, code, otherCode(alike, code).ExternalID)
		}
		holders = index.withCode(named[0].ExternalID)
	}

	taxID := holders[0].TaxID
	if other := otherTaxID(holders, taxID); other != nil {
		return nil, outcome.Fill(sharedCode, code, taxID, other.TaxID)
	}
	// A name may be spelled in any way, but one that is another customer's shows that the codes are not the list's.
	namesakes := index.byName[name]
	isOwnName := slices.ContainsFunc(holders, hasName) || slices.ContainsFunc(namesakes, func(c *maxpay.ClientRecord) bool { return c.TaxID == taxID })
	if len(namesakes) > 0 && !isOwnName {
		return nil, outcome.Fill(nameOfAnother, code, holders[0].BusinessName, namesakes[0].ExternalID)
	}
	// Where codes have leading zeros, a short one under another name may be of a customer that Max Pay lacks.
	isShort := mayHaveLostZeros(code) && len(code) < index.paddedLength
	if isShort && name != "" && !isOwnName {
		return nil, outcome.Fill(shortCode, code, holders[0].BusinessName)
	}
	return holders, nil
}

// otherTaxID returns a client that does not have the tax id, or nil.
func otherTaxID(clients []*maxpay.ClientRecord, taxID string) *maxpay.ClientRecord {
	return find(clients, func(c *maxpay.ClientRecord) bool { return c.TaxID != taxID })
}

// otherCode returns a client that does not have the code, or nil.
func otherCode(clients []*maxpay.ClientRecord, code string) *maxpay.ClientRecord {
	return find(clients, func(c *maxpay.ClientRecord) bool { return c.ExternalID != code })
}
