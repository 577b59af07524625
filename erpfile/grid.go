package erpfile

import (
	"errors"
	"fmt"
)

// maxTitleRows is how many rows that are not empty may stand above the header.
const maxTitleRows = 100

// record is a line of a file, cut into cells. It is valid until the next one is read.
type record struct {
	line, lastLine int
	cells          []string
	// numeric marks the cells that the format itself types as numbers.
	numeric []bool
	flaw    flaw
}

// flaw is why a record's cells cannot be trusted.
type flaw uint8

const (
	sound flaw = iota
	strayQuotes
	extraCells
	cutShort
	notAnObject
	repeatedKey
)

// grid is one way to see a file as records: a sheet, or a choice of separator.
type grid struct {
	format, sheet, separator string
	// keys is the header of a format that has no header line.
	keys     []string
	date1904 bool
	// scan yields records until yield returns false. Its head is nil while the
	// header is being looked for.
	scan func(head *header, yield func(*record) bool) error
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
