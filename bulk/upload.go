package bulk

import (
	"iter"
	"slices"
	"time"
)

// upload is the state of one run. Goroutines that work side by side touch different rows.
type upload struct {
	Result
	items []item // one for each row
	// byLegalNumber leads from a legal number to the row that stands for it.
	byLegalNumber map[string]int

	*session
	opts Options

	// annulled are skipped rows whose record, if there is one, should be cancelled.
	annulled []int
	buyers   []*buyer
	// wanted are the documents to look for on the server, and wantedRows their rows.
	wanted     []wanted
	wantedRows []int
	snap       *snapshot
	// mark is a time on the server's clock before which nothing that we send can have been created.
	mark      time.Time
	batchSize int // 0 until a batch has been accepted
	noBatches bool
}

// item is what an upload knows of a row, besides what it reports.
type item struct {
	buyer    *buyer
	parentID int64
	// match is the stored record that is this document, or nil.
	match *record
	ended bool
	// ready says that the row's account and parent are settled, and it is to be sent.
	ready bool
}

func (u *upload) isOpen(i int) bool { return !u.items[i].ended }

// open yields the rows that have not ended.
func (u *upload) open() iter.Seq2[int, *Document] {
	return func(yield func(int, *Document) bool) {
		for i := range u.Rows {
			if u.isOpen(i) && !yield(i, u.Rows[i].Document) {
				return
			}
		}
	}
}

// sought yields the documents to look for on the server.
func (u *upload) sought() iter.Seq[*Document] {
	return func(yield func(*Document) bool) {
		for i := range u.Rows {
			if _, annulled := slices.BinarySearch(u.annulled, i); (annulled || u.isOpen(i)) && !yield(u.Rows[i].Document) {
				return
			}
		}
	}
}

func (u *upload) anyOpen() bool {
	for range u.open() {
		return true
	}
	return false
}

func (u *upload) end(i int, outcome Outcome, reason *Reason) {
	u.Rows[i].Outcome, u.Rows[i].Reason, u.items[i].ended = outcome, reason, true
}

// attachNotes shows the source's note on the rows that have nothing else to say.
func (u *upload) attachNotes() {
	for i := range u.Rows {
		if row := &u.Rows[i]; row.Reason == nil {
			row.Reason = row.Document.Note
		}
	}
}
