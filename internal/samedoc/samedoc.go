// Package samedoc says whether two documents are the same one. The SDK and every
// job ask it, so that what one of them stored, the others recognise.
package samedoc

import (
	"cmp"
	"strings"
)

// Document is what identifies a receivable, whether it is stored or wanted.
type Document struct {
	AccountID int64
	// Type is the API's word, such as INVOICE.
	Type        string
	LegalNumber string
	ExternalID  string
	// Cents has no sign.
	Cents int64
	// IssueDate is YYYY-MM-DD, or empty.
	IssueDate string
}

// Likeness is the evidence that a stored record is a wanted document. A higher one is stronger.
type Likeness int

const (
	// Different is another document.
	Different Likeness = iota
	// SharedID has the same external id, and a number of its own that is another.
	SharedID
	// Unnamed shows neither a number nor an external id, and is otherwise alike.
	// It may be the document, on a server that drops external ids.
	Unnamed
	// UnclearSeries has the same serial, and may be of another series.
	UnclearSeries
	// OtherAmount has the same serial and another amount, and only one side has a letter.
	OtherAmount
	// NumberTaken holds the exact legal number, and is another document: it is
	// of another type, or another buyer's with nothing to show that they are one.
	NumberTaken
	// SameSerial has the same serial, amount and date, and only one side has a letter.
	SameSerial
	// SameNumber is the same fiscal number in another spelling.
	SameNumber
	// SameID has the same external id, or the number derived from it.
	SameID
	// Exact has the same legal number, which the server keeps unique.
	Exact
)

// Same reports whether the evidence shows that the two are one document.
func (l Likeness) Same() bool { return l >= SameSerial }

// Compare says how alike the two are. sameBuyer says that their accounts belong to one tax id.
func Compare(wanted, stored Document, sameBuyer bool) Likeness {
	if wanted.LegalNumber != "" && wanted.LegalNumber == stored.LegalNumber {
		return compareHolder(wanted, stored, sameBuyer)
	}
	if wanted.Type != stored.Type {
		return Different
	}
	if stored.IsUnnamed() {
		return compareUnnamed(wanted, stored)
	}
	return max(compareIDs(wanted, stored, sameBuyer), compareNumbers(wanted, stored, sameBuyer))
}

// compareHolder is for the record that has the wanted legal number. ARCA numbers
// each type and letter from 1, so a number that names neither can be several documents'.
func compareHolder(wanted, stored Document, sameBuyer bool) Likeness {
	if wanted.Type != stored.Type {
		return NumberTaken
	}
	sharesID := wanted.ExternalID != "" && wanted.ExternalID == stored.ExternalID
	if sameBuyer || sharesID || compareNumbers(wanted, stored, sameBuyer).Same() {
		return Exact
	}
	return NumberTaken
}

func compareUnnamed(wanted, stored Document) Likeness {
	mayHaveBeenSentByID := wanted.ExternalID != "" || wanted.LegalNumber == ""
	if mayHaveBeenSentByID && wanted.AccountID == stored.AccountID && wanted.Cents == stored.Cents && datesAgree(wanted, stored) {
		return Unnamed
	}
	return Different
}

func compareIDs(wanted, stored Document, sameBuyer bool) Likeness {
	switch {
	case wanted.ExternalID != "" && wanted.ExternalID == stored.ExternalID:
		if wanted.hasOwnNumber() && stored.hasOwnNumber() {
			return SharedID
		}
		return SameID
	case stored.isNumberedAfter(wanted) && (sameBuyer || !wanted.hasOwnNumber()):
		return SameID
	case wanted.isNumberedAfter(stored) && (sameBuyer || !stored.hasOwnNumber()):
		return SameID
	}
	return Different
}

// IsUnnamed reports whether d shows neither a number nor an external id.
func (d Document) IsUnnamed() bool { return d.LegalNumber == "" && d.ExternalID == "" }

// number is the legal number that an upload would send for d.
func (d Document) number() string { return cmp.Or(d.LegalNumber, NumberFromID(d.Type, d.ExternalID)) }

func (d Document) hasOwnNumber() bool {
	return d.LegalNumber != "" && d.LegalNumber != NumberFromID(d.Type, d.ExternalID)
}

// isNumberedAfter reports whether d's only name is the number derived from other's external id.
func (d Document) isNumberedAfter(other Document) bool {
	if d.LegalNumber == "" || (d.ExternalID != "" && d.hasOwnNumber()) {
		return false
	}
	return d.LegalNumber == NumberFromID(other.Type, other.ExternalID)
}

func datesAgree(a, b Document) bool {
	return a.IssueDate == b.IssueDate || a.IssueDate == "" || b.IssueDate == ""
}

// NumberFromID is the legal number of a document that has only an external id.
// It is a stored format. An ERP numbers each table from 1, so notes get a prefix.
func NumberFromID(receivableType, externalID string) string {
	externalID = strings.TrimSpace(externalID)
	if externalID == "" {
		return ""
	}
	switch receivableType {
	case "INVOICE", "":
		return externalID
	case "CREDIT_NOTE":
		return "NC-" + externalID
	case "DEBT":
		return "ND-" + externalID
	}
	return receivableType + "-" + externalID
}
