package paging

import (
	"context"
	"errors"
	"fmt"
	"iter"
)

// ErrIncomplete ends a list that may have rows which were not yielded.
var ErrIncomplete = errors.New("maxpay: the list does not add up to its X-Total-Count, so rows may be missing")

// A list is scanned again while rows are missing, until mostScans, or until
// mostFruitlessScans in a row have found nothing new. A server that shuffles
// rows of one date hides each of them from about a third of the scans.
const (
	mostScans          = 40
	mostFruitlessScans = 10
)

// List is a list on the server.
type List[T any] struct {
	// Name is for errors, such as "GET /transfers".
	Name  string
	Fetch Fetch[T]
	ID    func(*T) int64
}

// All yields each row once. Pages shift when rows are added or share a date, so
// it scans until its distinct ids add up to the server's count. It also ends,
// with no error, when a list has no count or keeps losing rows.
func (l List[T]) All(ctx context.Context) iter.Seq2[*T, error] { return l.rows(ctx, false) }

// Complete is All for a caller who relies on absence: it ends in [ErrIncomplete] unless the ids add up.
func (l List[T]) Complete(ctx context.Context) iter.Seq2[*T, error] { return l.rows(ctx, true) }

// Count is the number of rows, for one small request.
func (l List[T]) Count(ctx context.Context) (int, error) {
	page, err := l.Fetch(ctx, 1, 1)
	if err == nil && !page.HasTotal {
		err = l.incomplete()
	}
	return page.Total, err
}

func (l List[T]) incomplete() error { return fmt.Errorf("%s: %w", l.Name, ErrIncomplete) }

func (l List[T]) rows(ctx context.Context, mustAddUp bool) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		err := l.read(ctx, newProgress(), mustAddUp, func(row *T) bool { return yield(row, nil) })
		if err != nil {
			yield(nil, err)
		}
	}
}

// read shows visit the rows that p has not seen, until visit returns false.
func (l List[T]) read(ctx context.Context, p *progress, mustAddUp bool, visit func(*T) bool) error {
	fruitless := 0
	for scan := range mostScans {
		before := len(p.seen)
		// Every other scan goes to the end, in case a row that is missing is not a new one.
		mayStopEarly := before > 0 && (scan == 0 || !p.stoppedEarly)
		wantsMore, err := l.scan(ctx, p, mayStopEarly, visit)
		if err != nil || !wantsMore {
			return err
		}
		if p.addsUp() || (!mustAddUp && (!p.hasTotal || p.keepsShrinking())) {
			return l.unreadableError(p)
		}

		fruitless++
		if len(p.seen) > before {
			fruitless = 0
		}
		if !p.hasTotal || fruitless == mostFruitlessScans {
			break
		}
	}
	return l.incomplete()
}

// scan goes through the pages once, or until the list adds up.
func (l List[T]) scan(ctx context.Context, p *progress, mayStopEarly bool, visit func(*T) bool) (wantsMore bool, err error) {
	p.startScan()
	// A scan that failed is not repeated up to where it stopped.
	skipped, read := p.pagesBeforeFailure, 0
	p.pagesBeforeFailure = 0
	rest := func() (next, expected int) { return 2 + skipped, p.missingPages() }
	for page, err := range pages(ctx, l.Fetch, rest) {
		if err != nil {
			p.pagesBeforeFailure = skipped + max(read-1, 0)
			return false, err
		}
		read++
		p.notePage(page.Total, page.HasTotal, page.Unreadable)
		counted := p.counted
		for i := range page.Rows {
			row := &page.Rows[i]
			isNew := p.noteRow(l.ID(row))
			if isNew && !visit(row) {
				return false, nil
			}
		}

		foundNothing := p.counted == counted
		if p.addsUp() || (foundNothing && !p.hasTotal) {
			break
		}
		if foundNothing && mayStopEarly && skipped == 0 && p.grewDuringScan() {
			p.stoppedEarly = true // the rows that were just added are on the first page
			break
		}
	}
	return true, nil
}

func (l List[T]) unreadableError(p *progress) error {
	for _, cause := range p.unreadable {
		return fmt.Errorf("%s: %d of its rows could not be read (%w): %w", l.Name, len(p.unreadable), cause, ErrIncomplete)
	}
	return nil
}
