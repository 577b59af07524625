package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/option"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// Layout describes one kind of file.
type Layout struct {
	// Holds says what the rows are, such as "documents".
	Holds string
	// Fields take their columns in this order.
	Fields []*Field
	// Required has groups of fields. A header needs one field of each group.
	Required [][]*Field
	// Amounts and Dates are the fields that show the file's decimal mark and order of dates.
	Amounts, Dates []*Field
	// Known has the headers of particular programs, and Fixed their fixed-width files. The first that fits is used.
	Known []*Known
	Fixed []*Fixed
	// Refuse, if set, explains why a header belongs to another kind of file.
	Refuse func(*Header) error
}

// Field is something that a column can feed.
type Field struct {
	Name string
	// ranks has the folded headers. The lowest rank is the best.
	ranks map[string]int
	minor bool
}

// NewField returns a field that is recognised by its name or by other headers.
// These come in groups, the best first, with commas between equally good ones.
func NewField(name string, headers ...string) *Field {
	field := &Field{Name: name, ranks: map[string]int{}}
	for rank, group := range append([]string{name}, headers...) {
		for header := range strings.SplitSeq(group, ",") {
			field.ranks[Fold(header)] = rank
		}
	}
	return field
}

// NewMinorField returns a field that few rows need. Between two equally good
// headers it is left unread, where another field would have the file refused.
func NewMinorField(name string, headers ...string) *Field {
	field := NewField(name, headers...)
	field.minor = true
	return field
}

// Recognises reports whether a header is one of the field's.
func (f *Field) Recognises(header string) bool {
	_, ok := f.ranks[Fold(header)]
	return ok
}

// Header says which column feeds each field.
type Header struct {
	Line  int
	Names []string
	// Titles has the text of each row above the header.
	Titles []string
	// Known names the known layout that the header has, if any.
	Known string

	lastLine int
	folded   []string
	columns  map[*Field]int
	// doubt is why the columns cannot be used as they are.
	doubt  error
	layout *Layout
	known  *Known
	chosen map[string]string
}

// IsLine reports whether the header is a line of the file, and not the keys of JSON objects.
func (h *Header) IsLine() bool { return h.Line > 0 }

// Column returns the column that feeds a field.
func (h *Header) Column(f *Field) (int, bool) {
	column, ok := h.columns[f]
	return column, ok
}

// Has reports whether a column feeds the field.
func (h *Header) Has(f *Field) bool {
	_, ok := h.columns[f]
	return ok
}

// Fields returns the fields that a column feeds.
func (h *Header) Fields(column int) (fields []*Field) {
	for _, field := range h.layout.Fields {
		if own, ok := h.columns[field]; ok && own == column {
			fields = append(fields, field)
		}
	}
	return fields
}

// Feeds reports whether a column feeds any field.
func (h *Header) Feeds(column int) bool { return len(h.Fields(column)) > 0 }

// Chosen reports whether the user named the field's column, or said that it has none.
func (h *Header) Chosen(f *Field) bool {
	_, ok := h.chosen[f.Name]
	return ok
}

// Name returns a field's header as the file spells it or, with no column, the field's own name.
func (h *Header) Name(f *Field) string {
	if column, ok := h.columns[f]; ok {
		return h.Names[column]
	}
	return f.Name
}

func (t *Table) matchHeader(names []string) *Header {
	h := &Header{Names: names, columns: map[*Field]int{}, layout: t.layout, chosen: t.opts.Columns}
	if len(names) > maxColumns {
		h.Names, h.doubt = names[:maxColumns], errColumns
	}
	h.folded = xslices.Map(h.Names, Fold)
	// A header that is exactly a field's name is not taken for another field, as documentType could be.
	owners := map[string]*Field{}
	for _, field := range h.layout.Fields {
		if !h.Chosen(field) {
			owners[field.Name] = field
		} else if want := clean(h.chosen[field.Name]); want != "" {
			h.assignChosen(field, want)
		}
	}
	h.assignKnown()
	for _, field := range h.layout.Fields {
		if h.Chosen(field) || h.Has(field) {
			continue
		}
		h.assign(field, func(column int) (int, bool) {
			rank, fits := field.ranks[h.folded[column]]
			owner := owners[h.Names[column]]
			return rank, fits && !h.Feeds(column) && !h.LeftUnread(column) && (owner == nil || owner == field)
		})
	}
	return h
}

// LeftUnread reports whether the header's known layout says that a column means nothing to us.
func (h *Header) LeftUnread(column int) bool { return h.known.leavesUnread(h.folded[column]) }

func (h *Header) assignChosen(f *Field, want string) {
	folded := Fold(want)
	h.assign(f, func(column int) (int, bool) {
		if h.Names[column] == want {
			return 0, true
		}
		return 1, h.folded[column] == folded && folded != ""
	})
	if !h.Has(f) {
		mention := option.Columns.Key(f.Name)
		h.doubt = cmp.Or(h.doubt, fmt.Errorf("%s names %s, and the headers are %s", mention, Quote(want), quoteAll(h.Names)))
	}
}

// assign gives f the column with the lowest rank. Between equals, nothing is guessed.
func (h *Header) assign(f *Field, rankOf func(column int) (rank int, fits bool)) {
	var best []int
	var bestRank int
	for column := range h.Names {
		rank, fits := rankOf(column)
		if fits && (best == nil || rank < bestRank) {
			best, bestRank = []int{column}, rank
		} else if fits && rank == bestRank {
			best = append(best, column)
		}
	}
	if len(best) > 1 && f.minor && !h.Chosen(f) {
		return
	}
	if len(best) > 0 {
		h.columns[f] = best[0]
	}
	if len(best) > 1 {
		h.doubt = cmp.Or(h.doubt, h.TwoCandidates(f, best[len(best)-1]))
	}
}

// TwoCandidates refuses a file in which another column could feed f as well as its own.
func (h *Header) TwoCandidates(f *Field, other int) error {
	if h.Name(f) == h.Names[other] {
		return fmt.Errorf("two columns are headed %s: rename the one that is not the %s", Quote(h.Name(f)), f.Name)
	}
	return fmt.Errorf("both %s and %s could be the %s: choose with %s", Quote(h.Name(f)), Quote(h.Names[other]), f.Name, adviseColumns([]string{f.Name}))
}

// missing names the required fields that have no column.
func (h *Header) missing() (names []string) {
	for _, group := range h.layout.Required {
		if !slices.ContainsFunc(group, h.Has) {
			names = append(names, group[0].Name)
		}
	}
	return names
}

func (h *Header) complete() bool { return len(h.missing()) == 0 }
func (h *Header) usable() bool   { return h.complete() && h.refusal() == nil }

func (h *Header) refusal() error {
	if h.layout.Refuse == nil {
		return nil
	}
	return h.layout.Refuse(h)
}

// sameAs ignores spelling, and empty cells at the end.
func (h *Header) sameAs(other *Header) bool {
	joined := func(h *Header) string { return strings.TrimRight(strings.Join(h.folded, " "), " ") }
	return maps.Equal(h.columns, other.columns) && joined(h) == joined(other)
}

// check refuses a header that could be misread.
func (h *Header) check() error {
	if err := cmp.Or(h.refusal(), h.doubt); err != nil {
		return err
	}
	if missing := h.missing(); len(missing) > 0 {
		return fmt.Errorf("no column gives the %s among %s: name it with %s", strings.Join(missing, " or the "), quoteAll(h.Names), adviseColumns(missing))
	}
	return nil
}

func adviseColumns(fields []string) string {
	advice := xslices.Map(fields, func(field string) string { return option.Columns.Key(field).Set("HEADER") })
	return strings.Join(advice, " ")
}
