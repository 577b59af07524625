package paging

import "maps"

// progress decides when a list has been seen whole.
//
// While rows are only added, the ids from different scans add up. Once a row has
// left, as a paid invoice leaves the pending ones, its id could stand in for a
// row that was never seen. So the count starts over, in a new round.
type progress struct {
	// seen has the latest round in which each id was seen.
	seen  map[int64]int
	round int
	// counted, unreadable and total are of this round. total is the highest that the server gave.
	counted    int
	unreadable map[string]error
	total      int
	hasTotal   bool
	shrank     bool

	scans        int
	atFirstPage  bool
	stoppedEarly bool
	// pagesBeforeFailure counts the pages after the first that the last scan read, if it failed.
	pagesBeforeFailure int
	// totalAtStart is the first page's. Later pages are read side by side, so theirs have no order.
	totalAtStart int

	// newestID is the highest id of the first scan. A lower one that turns up later had been missed.
	newestID     int64
	lastMissScan int
}

func newProgress() *progress {
	return &progress{seen: map[int64]int{}, unreadable: map[string]error{}}
}

func (p *progress) startScan() {
	p.scans++
	p.atFirstPage = true
	p.stoppedEarly = false
}

func (p *progress) startRound() {
	p.round++
	p.counted = 0
	p.shrank = false
	clear(p.unreadable)
}

func (p *progress) notePage(total int, hasTotal bool, unreadable map[string]error) {
	if p.atFirstPage {
		if p.shrank || total < p.total {
			p.startRound()
		}
		p.total, p.totalAtStart, p.hasTotal = total, total, hasTotal
		p.atFirstPage = false
	}
	if total < p.totalAtStart {
		p.shrank = true
	}
	p.total = max(p.total, total)
	maps.Copy(p.unreadable, unreadable)
}

// noteRow reports whether the id is new.
func (p *progress) noteRow(id int64) bool {
	round, known := p.seen[id]
	if !known || round != p.round {
		p.seen[id] = p.round
		p.counted++
	}
	if p.scans == 1 {
		p.newestID = max(p.newestID, id)
	}
	if !known && id <= p.newestID {
		p.lastMissScan = p.scans
	}
	return !known
}

func (p *progress) missingRows() int { return p.total - p.counted - len(p.unreadable) }

func (p *progress) missingPages() int { return pagesFor(p.missingRows(), PageSize) }

func (p *progress) grewDuringScan() bool { return p.total > p.totalAtStart }

func (p *progress) addsUp() bool { return p.hasTotal && !p.shrank && p.missingRows() <= 0 }

// keepsShrinking is the most that can be said of a list that loses rows, and so
// never adds up: several scans in a row have found none that was missed.
func (p *progress) keepsShrinking() bool {
	const cleanScans = 5
	return p.round > 0 && p.scans-max(p.lastMissScan, 1) >= cleanScans
}
