package erpfile

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// unreadColumn watches a column for values which show that it should feed a field.
type unreadColumn struct {
	index int
	field *table.Field
	// weigh compares a cell with what its row is read as without it.
	weigh func(cell string, row table.Row) clue
	seen  [clueCount]table.Evidence
}

type clue uint8

const (
	// unrelated is no value of the field.
	unrelated clue = iota
	// agrees is a value that changes nothing, such as Factura or ARS.
	agrees
	// mayDiffer has other meanings too, as Crédito and N/D have. It counts beside a value that agrees.
	mayDiffer
	differs
	clueCount
)

// unreadColumns lists what to watch: only what neither a header nor the user has settled.
func unreadColumns(h *table.Header) (watched []unreadColumn) {
	for i, name := range h.Names {
		if !isFreeColumn(h, i) {
			continue
		}
		if !h.Has(fieldType) && !h.Chosen(fieldType) {
			watched = append(watched, unreadColumn{index: i, field: fieldType, weigh: weighType(name)})
		}
		if !h.Has(fieldCurrency) && !h.Chosen(fieldCurrency) && table.ForeignCurrencyIn(h.Name(fieldAmount)) == "" {
			watched = append(watched, unreadColumn{index: i, field: fieldCurrency, weigh: weighCurrency(name)})
		}
		if f := statusFieldFor(h, name); !h.Chosen(f) {
			watched = append(watched, unreadColumn{index: i, field: f, weigh: weighStatus(h, f, name)})
		}
	}
	return watched
}

// isFreeColumn reports whether a column is unread, or read only as text.
func isFreeColumn(h *table.Header, column int) bool {
	return !h.LeftUnread(column) && (!h.Feeds(column) || slices.Contains(h.Fields(column), fieldDescription))
}

// noteCode matches an ERP's own code for a note, such as NCI.
var noteCode = regexp.MustCompile(`^N[CD][A-Z]{0,2}$`)

func weighType(header string) func(string, table.Row) clue {
	words := headerWords(header)
	mayBeCodes := table.HasAny(words, "tc td afip arca cbte cpte comp comprobante doc") && !table.HasAny(words, "concepto")
	mayBeTypes := table.HasAny(words, "tipo type clase mov movimiento") && !table.HasAny(words, "iva responsable "+buyerWords)
	isRemarks := table.HasAny(words, "observaciones observacion obs notas comentarios")
	return func(cell string, row table.Row) clue {
		if table.HasDigit(cell) && (!docnum.HasKnownCode(cell) || table.AllDigits(cell) && !mayBeCodes) {
			return unrelated
		}
		k, _ := parseKind(cell)
		name := table.Fold(cell)
		stated := statedClass(row)
		isTerms := name == "credito" || name == "debito" // Of the sale, or a card.
		isNC := name == "nc" || name == "numeroc"        // No categorizado, or no corresponde.
		isInitials := !mayBeTypes && (isNC || slices.Contains([]string{"nd", "numerod", "re", "rc"}, name))
		hasOtherMeaning := isTerms || isInitials || table.AllDigits(cell)
		switch {
		case k.Class == docnum.Unspecified && !noteCode.MatchString(cell) && name != "venta" && name != "devolucion":
			return unrelated
		case isRemarks && k.Class == docnum.Receipt:
			return unrelated
		case stated != docnum.Unspecified && k.Class == stated && !isTerms:
			return agrees
		case stated != docnum.Unspecified && hasOtherMeaning:
			return unrelated
		case k.Class == docnum.Invoice || name == "venta":
			return agrees
		case isTerms, isInitials && !isNC:
			return mayDiffer
		}
		return differs
	}
}

// statedClass returns the class that a row's own number shows, if any.
func statedClass(row table.Row) docnum.Class {
	legal, _ := docnum.ParseWritten(row.Text(fieldLegalNumber))
	number, _ := docnum.ParseWritten(row.Text(fieldNumber))
	return max(legal.Class, number.Class)
}

func weighCurrency(header string) func(string, table.Row) clue {
	words := headerWords(header)
	mayBeCodes := table.HasAny(words, "moneda divisa currency") && !table.HasAny(words, "importe total monto amount cotizacion ctz cambio rate")
	return func(cell string, row table.Row) clue {
		switch code := table.ISOCurrency(cell); {
		case code == "" && mayBeCodes:
			return differs
		case code == "":
			return unrelated
		case code == table.Pesos || code == row.Cell(fieldAmount).Currency():
			return agrees
		}
		return differs
	}
}

// statusFieldFor returns the field that a column would feed if it held statuses.
func statusFieldFor(h *table.Header, header string) *table.Field {
	for _, f := range statusFields {
		if f.Recognises(header) {
			return f
		}
	}
	if h.Has(fieldStatus) {
		return fieldPaymentStatus
	}
	return fieldStatus
}

func weighStatus(h *table.Header, f *table.Field, header string) func(string, table.Row) clue {
	named := f.Recognises(header)
	allAreStatuses := named || table.HasAny(headerWords(header), "estado situacion status state")
	return func(cell string, row table.Row) clue {
		if startsWithDigit(cell) && !allAreStatuses {
			return unrelated
		}
		said := statusAs(f, header, cell)
		// Beside a column Anulado, a column Cancelado tells what is paid.
		isDoubt := named && said.doubt != nil && (f == fieldStatus || said.doubt != unclearStatus)
		isDoubt = isDoubt || named && isUnknownStatus(f, cell)
		isInvalid := said.doubt == notValid || allAreStatuses && mentionsInvalid(cell)
		switch {
		case (said.skip != nil || isDoubt || isInvalid) && passesForDebt(h, row):
			return differs
		case allAreStatuses || said != status{} && !said.stands:
			return agrees
		}
		return unrelated
	}
}

func surveyUnread(watched []unreadColumn, row table.Row) {
	const longestName = 80
	for i := range watched {
		c := &watched[i]
		switch cell := row.At(c.index).Text; {
		case len(cell) > longestName:
			c.seen[unrelated].Add(cell, row.Line)
		case cell != "":
			c.seen[c.weigh(cell, row)].Add(cell, row.Line)
		}
	}
}

// checkUnread refuses a file in which most of a column's values are a field's, and one of them changes its row.
func checkUnread(watched []unreadColumn, h *table.Header) error {
	for _, c := range watched {
		found := c.seen[differs]
		if found.Count == 0 && c.seen[agrees].Count > 0 {
			found = c.seen[mayDiffer]
		}
		related := c.seen[agrees].Count + c.seen[mayDiffer].Count + c.seen[differs].Count
		if found.Count > 0 && related > c.seen[unrelated].Count {
			return fmt.Errorf("the column %s, with %v, may be the %s: if so, pass %s, and if not, %s with nothing after it",
				table.Quote(h.Names[c.index]), found, c.field.Name, setColumn(c.field, "HEADER"), setColumn(c.field, ""))
		}
	}
	return nil
}
