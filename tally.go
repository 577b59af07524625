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
}

func (t *tally) notePage(total int, firstOfScan bool) {
	if firstOfScan {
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
	return last == 0
}

func (t *tally) addsUp() bool { return t.total != noTotal && !t.shrank && t.count >= t.total }
