package erpfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// header says which column feeds each field.
type header struct {
	line, lastLine int
	names, folded  []string
	// column is -1 for a field that has none.
	column [fieldCount]int
	found  int
	// doubt is why the columns cannot be used as they are.
	doubt error
	// merged has the last line of each merged cell. A sheet lists them after its rows.
	merged map[cellAt]int
}

func (h *header) has(f field) bool      { return h.column[f] >= 0 }
func (h *header) feeds(column int) bool { return slices.Contains(h.column[:], column) }

func (h *header) name(f field) string {
	if !h.has(f) {
		return string(fields[f].name)
	}
	return h.names[h.column[f]]
}

func matchHeader(cells []string, opts Options) *header {
	h := &header{merged: map[cellAt]int{}}
	for _, cell := range cells[:min(len(cells), maxColumns)] {
		h.names = append(h.names, clean(cell))
		h.folded = append(h.folded, fold(cell[:min(len(cell), 200)]))
	}
	if len(cells) > maxColumns {
		h.doubt = errColumns
	}
	for f := range fieldCount {
		h.column[f] = -1
	}
	for f := range fieldCount {
		if want := clean(opts.Columns[fields[f].name]); want != "" {
			h.assignNamed(f, want)
		}
	}
	// Spelled as the API does, this is the buyer's. In words it is more often the document's own.
	const buyers = "documentType"
	if _, chosen := opts.Columns[buyers]; !chosen {
		if i := slices.Index(h.names, buyers); i >= 0 && !h.feeds(i) {
			h.column[fieldDocumentType] = i
		}
	}
	for f := range fieldCount {
		if !opts.chose(f) && !h.has(f) {
			h.assign(f, func(i int) int {
				if h.feeds(i) {
					return 0
				}
				return headerRanks()[f][h.folded[i]]
			})
		}
	}
	return h
}

func (h *header) assignNamed(f field, want string) {
	folded := fold(want)
	h.assign(f, func(i int) int {
		switch {
		case h.names[i] == want:
			return 1
		case h.folded[i] == folded && folded != "":
			return 2
		}
		return 0
	})
	if !h.has(f) {
		h.doubt = cmp.Or(h.doubt, fmt.Errorf("--column %s names %s, and the headers are %s", fields[f].name, quote(want), quoteAll(h.names)))
	}
}

// assign gives f the column with the lowest rank above 0.
func (h *header) assign(f field, rankOf func(column int) int) {
	best, rival := 0, -1
	for i := range h.names {
		switch rank := rankOf(i); {
		case rank == 0:
		case best == 0 || rank < best:
			best, h.column[f], rival = rank, i, -1
		case rank == best:
			rival = i
		}
	}
	if best > 0 {
		h.found++
	}
	if rival >= 0 {
		h.doubt = cmp.Or(h.doubt, h.twoCandidates(f, rival))
	}
}

func (h *header) twoCandidates(f field, rival int) error {
	if h.name(f) == h.names[rival] {
		return fmt.Errorf("two columns are headed %s: rename the one that is not the %s", quote(h.name(f)), fields[f].name)
	}
	return fmt.Errorf("both %s and %s could be the %s: choose with --column %[3]s=HEADER", quote(h.name(f)), quote(h.names[rival]), fields[f].name)
}

// missing returns the fields that a file cannot do without.
func (h *header) missing() (names []string) {
	for _, anyOf := range [][]field{{fieldAmount}, {fieldNumber, fieldLegalNumber, fieldExternalID}, {fieldTaxID, fieldAccount}} {
		if !slices.ContainsFunc(anyOf, h.has) {
			names = append(names, string(fields[anyOf[0]].name))
		}
	}
	return names
}

func (h *header) complete() bool { return len(h.missing()) == 0 }

// check refuses a header that could be misread.
func (h *header) check(opts Options) error {
	if err := cmp.Or(h.checkSales(), h.doubt); err != nil {
		return err
	}
	if missing := h.missing(); len(missing) > 0 {
		return fmt.Errorf("no column gives the %s among %s: name it with --column %s=HEADER",
			strings.Join(missing, " or the "), quoteAll(h.names), strings.Join(missing, "=HEADER --column "))
	}
	return cmp.Or(h.checkGross(opts), h.checkCurrency(opts))
}

func (h *header) checkSales() error {
	for i, folded := range h.folded {
		if slices.Contains([]string{"numerodocumentoemisor", "numerodocumentovendedor", "cuitproveedor"}, folded) ||
			folded == "proveedor" && !h.has(fieldName) {
			return fmt.Errorf("the file holds purchases, since it has the column %s: export the sales (in ARCA, Emitidos and not Recibidos)", quote(h.names[i]))
		}
	}
	return nil
}

func (h *header) hasPlainAmount() bool {
	return slices.Contains(strings.Split(plainAmounts, ", "), h.folded[h.column[fieldAmount]])
}

// checkGross refuses an "Importe" or "Total" beside what may be a fuller one.
func (h *header) checkGross(opts Options) error {
	isPlain := h.hasPlainAmount()
	if opts.chose(fieldAmount) || !isPlain && h.folded[h.column[fieldAmount]] != "total" {
		return nil
	}
	for i, name := range h.names {
		// A gross amount that leads up to the total, or that has a net one, is the price before discounts.
		if has := words(name); !h.feeds(i) && hasAny(has, "total tot importe imp monto amount") &&
			(hasAny(has, "con c incl incluido with including final general") ||
				hasAny(has, "bruto gross") && (isPlain || i > h.column[fieldAmount] && !h.hasNet())) {
			return h.twoCandidates(fieldAmount, i)
		}
	}
	if !isPlain {
		return nil
	}
	if i := h.unreadWith("total tot final bruto gross", nets+" "+taxes); i >= 0 {
		return h.twoCandidates(fieldAmount, i)
	}
	return nil
}

// checkCurrency refuses to assume pesos beside a column that may say otherwise.
func (h *header) checkCurrency(opts Options) error {
	if opts.chose(fieldCurrency) || h.has(fieldCurrency) {
		return nil
	}
	if i := h.unreadWith("moneda divisa currency", "importe total monto amount"); i >= 0 {
		return mayFeed(quote(h.names[i]), fieldCurrency)
	}
	return nil
}

func mayFeed(column string, f field) error {
	return fmt.Errorf("the column %s may be the %s: if so, pass --column %[2]s=HEADER, and if not, --column %[2]s= with nothing after it",
		column, fields[f].name)
}

// unreadWith finds a column that feeds nothing and has a word of hints and none of except.
func (h *header) unreadWith(hints, except string) int {
	for i, name := range h.names {
		if has := words(name); !h.feeds(i) && hasAny(has, hints) && !hasAny(has, except) {
			return i
		}
	}
	return -1
}

func hasAny(words []string, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(word string) bool { return slices.Contains(words, word) })
}

func (h *header) describe() (columns []Column, ignored []string) {
	for i, name := range h.names {
		for f, column := range h.column {
			if column == i {
				columns = append(columns, Column{fields[f].name, name})
			}
		}
		if name != "" && !h.feeds(i) {
			ignored = append(ignored, name)
		}
	}
	return columns, ignored
}
