package samedoc

import "github.com/maxpaygo/maxpay-go/internal/docnum"

// ReadNumber reads a legal number as a fiscal one. If its spelling names no class, the type gives it.
func ReadNumber(legalNumber, receivableType string) (docnum.Number, bool) {
	n, ok := docnum.Parse(legalNumber)
	if n.Class == docnum.Unspecified {
		switch receivableType {
		case "INVOICE":
			n.Class = docnum.Invoice
		case "DEBT":
			n.Class = docnum.DebitNote
		case "CREDIT_NOTE":
			n.Class = docnum.CreditNote
		}
	}
	return n, ok
}

// Letter is a series without its family: A for FCEA.
func Letter(series string) string { return series[max(len(series)-1, 0):] }

func compareNumbers(wanted, stored Document, sameBuyer bool) Likeness {
	knownOnlyByID := func(d Document) bool { return d.ExternalID != "" && !d.hasOwnNumber() }
	if knownOnlyByID(wanted) && knownOnlyByID(stored) {
		return Different // ids such as 2026-7 and 2026-07 only look like fiscal numbers
	}
	a, aIsFiscal := ReadNumber(wanted.number(), wanted.Type)
	b, bIsFiscal := ReadNumber(stored.number(), stored.Type)
	if !aIsFiscal || !bIsFiscal || a.PointOfSale != b.PointOfSale || a.Serial != b.Serial || a.Class != b.Class {
		return Different
	}

	switch {
	case a.Series == b.Series && a.Series != "":
		return SameNumber // with its letter, it is one document whoever has it
	case !sameBuyer:
		return Different
	case a.Series == b.Series:
		return SameNumber
	case a.Series == "" || b.Series == "":
		return compareLetterless(wanted, stored)
	}
	unclear := mayMeanSeries(wanted.number(), a, b.Series) || mayMeanSeries(stored.number(), b, a.Series)
	if unclear && wanted.Cents == stored.Cents && datesAgree(wanted, stored) {
		return UnclearSeries
	}
	return Different
}

// compareLetterless needs more than the serial, since ARCA numbers each letter from 1.
func compareLetterless(wanted, stored Document) Likeness {
	switch {
	case wanted.Cents != stored.Cents:
		return OtherAmount
	case !datesAgree(wanted, stored):
		return UnclearSeries
	}
	return SameSerial
}

// mayMeanSeries reports whether a spelling, read as n, may have been meant as
// another series. To many ERPs FC is any factura, and A any series of that letter.
func mayMeanSeries(spelling string, n docnum.Number, series string) bool {
	if n.Series == "C" && n.Class == docnum.Invoice {
		return true
	}
	asWritten, _ := docnum.Parse(spelling)
	isOurSpelling := asWritten.String() == spelling
	return n.Series == Letter(series) && !isOurSpelling
}
