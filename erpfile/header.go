package erpfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxTitleRows is how many rows that are not empty may stand above the header.
const maxTitleRows = 100

// header says which column feeds each field.
type header struct {
	line, lastLine int
	names, folded  []string
	// column is -1 for a field that has none.
	column [fieldCount]int
	found  int
	// doubt is why the columns cannot be used as they are.
	doubt error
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
	h := new(header)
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
	for f := range fieldCount {
		if _, chosen := opts.Columns[fields[f].name]; !chosen {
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
	return cmp.Or(h.checkGross(opts),
		h.checkUnread(fieldCurrency, opts, "moneda divisa currency", "importe total monto amount"),
		h.checkUnread(fieldType, opts, "tipo type", "cambio cliente customer iva responsable pago payment"))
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

// checkGross refuses a plain "Importe" that may be the amount before tax.
func (h *header) checkGross(opts Options) error {
	_, chosen := opts.Columns[fields[fieldAmount].name]
	if chosen || !slices.Contains(strings.Split(plainAmounts, ", "), h.folded[h.column[fieldAmount]]) {
		return nil
	}
	const taxes, nets = "iva tax taxes vat impuesto impuestos", "neto net subtotal gravado untaxed"
	if i := h.unreadWith("total final bruto gross", nets+" "+taxes); i >= 0 {
		return h.twoCandidates(fieldAmount, i)
	}
	for i, folded := range h.folded {
		if !h.feeds(i) && headerRanks()[fieldAmount][folded] > 0 {
			return h.twoCandidates(fieldAmount, i)
		}
	}
	if i := h.unreadWith(taxes, "condicion cond categoria situacion tipo status id"); i >= 0 && h.unreadWith(nets, "") < 0 {
		return fmt.Errorf("%s stands beside %s, so it may not include tax: name the total with --column amount=HEADER",
			quote(h.name(fieldAmount)), quote(h.names[i]))
	}
	return nil
}

// checkUnread refuses to assume pesos, or invoices, beside a column that may say otherwise.
func (h *header) checkUnread(f field, opts Options, hints, except string) error {
	if _, chosen := opts.Columns[fields[f].name]; chosen || h.has(f) {
		return nil
	}
	if i := h.unreadWith(hints, except); i >= 0 {
		return fmt.Errorf("the column %s may be the %s: if so, pass --column %[2]s=HEADER, and if not, --column %[2]s= with nothing after it",
			quote(h.names[i]), fields[f].name)
	}
	return nil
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

// findHeader returns the first complete header or, to explain its lack, the row most like one.
func (g *grid) findHeader(opts Options) (*header, error) {
	best := matchHeader(g.keys, opts)
	if g.keys != nil {
		return best, nil
	}
	rows := 0
	err := g.scan(nil, func(rec *record) bool {
		if filledCells(rec.cells) == 0 {
			return true
		}
		if h := matchHeader(rec.cells, opts); h.complete() || h.found > best.found {
			best, h.line, h.lastLine = h, rec.line, rec.lastLine
		}
		rows++
		return !best.complete() && rows <= maxTitleRows
	})
	return best, err
}

// chooseGrid picks the sheet, or the separator, that shows a header.
func chooseGrid(grids []*grid, opts Options) (chosen *grid, head *header, err error) {
	var sheets []string
	var bestScore int
	for _, g := range grids {
		h, err := g.findHeader(opts)
		if err != nil || g.scan == nil {
			return g, h, err
		}
		score := h.found
		if h.complete() && h.checkSales() == nil {
			score, sheets = score+int(fieldCount), append(sheets, g.sheet)
		}
		if chosen == nil || score > bestScore {
			chosen, head, bestScore = g, h, score
		}
		if h.complete() && g.separator != "" {
			break
		}
	}
	switch {
	case len(sheets) > 1:
		return nil, nil, fmt.Errorf("several sheets hold documents (%s): choose one with --sheet", quoteAll(sheets))
	case head.found == 0 && chosen.keys == nil:
		return nil, nil, errors.New("no header was recognised in the first rows: the file needs a row of column names, " +
			"and unusual ones are given as --column amount=HEADER --column number=HEADER --column taxId=HEADER")
	}
	return chosen, head, head.check(opts)
}
