package maxpay

// tally decides when a list has been seen whole. While rows are only added, ids
// from different scans add up. Once one has left, as a paid invoice leaves the
// pending ones, earlier ids may stand in for rows never seen, so counting starts over.
type tally struct {
	ids   map[int64]int // the epoch in which each was last seen
	epoch int
	count int // of ids seen in this epoch
	total int // the highest that the server gave in this epoch
	// floor is the highest total known to come before the current scan's later
	// pages. Those are read side by side, so their totals have no order among them.
	floor  int
	shrank bool

	// newest is the highest id of the first scan. A lower one that turns up later had been missed.
	newest          int64
	scans, lastMiss int
}

func (t *tally) notePage(scan, total int) {
	if scan != t.scans { // its first page
		t.scans = scan
		if t.shrank || total < t.total {
			t.epoch, t.count, t.shrank = t.epoch+1, 0, false
		}
		t.total, t.floor = total, total
	}
	t.total, t.shrank = max(t.total, total), t.shrank || total < t.floor
}

// noteRow reports whether the id is new.
func (t *tally) noteRow(id int64) bool {
	last := t.ids[id]
	if last != t.epoch {
		t.ids[id] = t.epoch
		t.count++
	}
	if t.scans == 1 {
		t.newest = max(t.newest, id)
	}
	if last == 0 && id <= t.newest {
		t.lastMiss = t.scans
	}
	return last == 0
}

func (t *tally) addsUp() bool { return t.total != noTotal && !t.shrank && t.count >= t.total }

// settled is the most that can be said of a list that keeps losing rows, and so
// never adds up: several scans in a row have found none that was missed.
func (t *tally) settled() bool {
	const cleanScans = 5
	return t.epoch > 1 && t.scans-max(t.lastMiss, 1) >= cleanScans
}
