package bulk

import (
	"cmp"
	"slices"

	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
)

// match is what the server has for one document.
type match struct {
	// record is nil if the document is not stored.
	record   *record
	likeness samedoc.Likeness
	// contested says that another document has as good a claim to the record.
	contested bool
	// duplicates are the ids of the document's other records. Neither they nor record are disabled.
	duplicates []int64
	// seriesDoubt says why the record may be of another series though its name fits, or is nil.
	seriesDoubt *Reason
}

// conflict says why the match needs a person whatever the record's values are, or is nil.
func (m match) conflict() *Reason {
	switch {
	case len(m.duplicates) > 0:
		return storedTwiceReason(append([]int64{m.record.id}, m.duplicates...))
	case m.likeness == samedoc.Unnamed:
		return outcome.Fill(namelessRecord, m.record.id)
	case m.contested || m.likeness == samedoc.UnclearSeries:
		return outcome.Fill(contestedRecord, m.record.legalNumber)
	}
	return m.seriesDoubt
}

// candidate is a record that may be the document at a position.
type candidate struct {
	position   int
	record     *record
	likeness   samedoc.Likeness
	sameAmount bool
	findOnly   bool
}

// matchRecords pairs documents with records, one to one, and returns a match for each document.
// Package samedoc says how alike a pair is; the strongest pairs are made first.
func matchRecords(docs []*step, records []*record) []match {
	a := assignment{matches: make([]match, len(docs)), taken: make(map[*record]bool, len(records))}
	holders := a.pairExactNumbers(docs, records)

	var certain, doubtful []candidate
	for _, c := range a.findCandidates(docs, records) {
		if c.likeness.Same() {
			certain = append(certain, c)
		} else {
			doubtful = append(doubtful, c)
		}
	}
	for rest := certain; len(rest) > 0; {
		n := 1
		for n < len(rest) && compareStrength(rest[0], rest[n]) == 0 {
			n++
		}
		for _, r := range a.pair(rest[:n]) {
			a.taken[r] = true
		}
		rest = rest[n:]
	}
	a.noteDuplicates(certain)
	for position, holder := range holders { // it is in the way even if it is another row's record
		if a.matches[position].record == nil {
			a.matches[position] = match{record: holder, likeness: samedoc.NumberTaken}
		}
	}
	a.pair(doubtful)
	return a.matches
}

// assignment is the matches made so far.
type assignment struct {
	matches []match
	taken   map[*record]bool
}

// pairExactNumbers settles most documents, so that few records are left to index.
// It returns, by position, the records that have a document's number and are another document.
func (a *assignment) pairExactNumbers(docs []*step, records []*record) (holders map[int]*record) {
	byNumber := make(map[string]*record, len(records))
	for _, r := range records {
		byNumber[r.legalNumber] = r
	}
	holders = map[int]*record{}
	for i, st := range docs {
		switch r := byNumber[st.Document.LegalNumber]; {
		case r == nil || st.findOnly:
		case st.compare(r) == samedoc.Exact:
			a.matches[i] = match{record: r, likeness: samedoc.Exact}
			a.taken[r] = true
		default:
			holders[i] = r
		}
	}
	return holders
}

func (st *step) compare(r *record) samedoc.Likeness {
	sameBuyer := findAccount(st.buyer.taxIDAccounts, r.accountID) != nil
	return samedoc.Compare(st.Document.identity(st.buyer.account), r.identity(), sameBuyer)
}

// findCandidates compares the documents with the records that are not taken. The best candidates come first.
func (a *assignment) findCandidates(docs []*step, records []*record) []candidate {
	var index samedoc.Index
	for i, r := range records {
		if !a.taken[r] {
			index.Add(r.identity(), i)
		}
	}
	var candidates []candidate
	for position, st := range docs {
		for _, i := range index.Search(st.Document.identity(st.buyer.account)) {
			r := records[i]
			likeness := st.compare(r)
			if likeness <= samedoc.SharedID {
				continue
			}
			candidates = append(candidates, candidate{position, r, likeness, r.amount == st.Document.Amount.Abs(), st.findOnly})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(compareStrength(a, b), trueFirst(!a.record.disabled(), !b.record.disabled()), cmp.Compare(a.record.id, b.record.id))
	})
	return candidates
}

// compareStrength puts annulled and paid documents last: one that took a record from a valid document would have it stored again.
func compareStrength(a, b candidate) int {
	return cmp.Or(trueFirst(!a.findOnly, !b.findOnly), cmp.Compare(b.likeness, a.likeness), trueFirst(a.sameAmount, b.sameAmount))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// pair gives each document that has no record its first free candidate, and returns the records given.
func (a *assignment) pair(candidates []candidate) []*record {
	var free []candidate
	claims := map[*record]int{}
	for _, c := range candidates {
		if a.matches[c.position].record == nil && !a.taken[c.record] {
			free = append(free, c)
			claims[c.record]++
		}
	}
	var given []*record
	for _, c := range free {
		if a.matches[c.position].record == nil {
			a.matches[c.position] = match{record: c.record, likeness: c.likeness, contested: claims[c.record] > 1}
			given = append(given, c.record)
		}
	}
	return given
}

// noteDuplicates deals with the live records that are left over, though they are a document that has one.
func (a *assignment) noteDuplicates(certain []candidate) {
	for _, c := range certain {
		m := &a.matches[c.position]
		switch {
		case a.taken[c.record] || c.record.disabled():
		case m.record.disabled(): // disabling either copy is how a duplicate is mended
			*m = match{record: c.record, likeness: c.likeness}
			a.taken[c.record] = true
		default:
			m.duplicates = append(m.duplicates, c.record.id)
		}
	}
}
