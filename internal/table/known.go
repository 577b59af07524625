package table

import (
	"slices"
	"strings"
	"sync"

	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// Known is the header that one program writes. Wherever it lists headers, commas
// separate other spellings of the same column, the best first. A column that it
// does not mention, such as one that the user added, is matched as in any other file.
type Known struct {
	Name string
	// Marks are the columns that identify the layout. A header needs them all.
	Marks []string
	// Columns says which column feeds each field.
	Columns map[*Field]string
	// Unread has the columns that would be mistaken for a field.
	Unread string

	fold    sync.Once
	marks   [][]string
	columns map[*Field][]string
	unread  []string
}

func foldAll(headers string) (folded []string) {
	for header := range strings.SplitSeq(headers, ",") {
		if header != "" {
			folded = append(folded, Fold(header))
		}
	}
	return folded
}

func (k *Known) identifies(folded []string) bool {
	k.fold.Do(func() {
		k.marks = xslices.Map(k.Marks, foldAll)
		k.columns = map[*Field][]string{}
		for field, headers := range k.Columns {
			k.columns[field] = foldAll(headers)
		}
		k.unread = foldAll(k.Unread)
	})
	for _, spellings := range k.marks {
		if !slices.ContainsFunc(spellings, func(header string) bool { return slices.Contains(folded, header) }) {
			return false
		}
	}
	return true
}

func (k *Known) leavesUnread(folded string) bool {
	return k != nil && slices.Contains(k.unread, folded)
}

// assignKnown gives the fields that the user has not chosen their columns in a known layout, if one fits.
func (h *Header) assignKnown() {
	i := slices.IndexFunc(h.layout.Known, func(k *Known) bool { return k.identifies(h.folded) })
	if i < 0 {
		return
	}
	h.known = h.layout.Known[i]
	h.Known = h.known.Name
	for _, field := range h.layout.Fields {
		if h.Chosen(field) {
			continue
		}
		h.assign(field, func(column int) (int, bool) {
			rank := slices.Index(h.known.columns[field], h.folded[column])
			return rank, rank >= 0 && !h.Feeds(column)
		})
	}
}
