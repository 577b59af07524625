package simulation

import (
	"slices"
	"sync"
	"testing/synctest"
	"time"
)

// round is some calls that overlap. It ends when nothing is in flight, and is then judged.
type round struct {
	start moment
	calls []*call
	// faulty rounds have faults on the server's side.
	faulty bool
	// sleepy rounds have a jump of the clock in the middle of their one call.
	sleepy bool
	// rotateAfter is when the credentials change, if they do.
	rotateAfter time.Duration
}

func (r *round) isFaultFree() bool {
	troubled := func(c *call) bool { return c.mishap != noMishap || c.patience != 0 }
	return !r.faulty && r.rotateAfter == 0 && !slices.ContainsFunc(r.calls, troubled)
}

func (w *world) play(r *round) {
	w.note(text("-- " + r.start.time.Format(time.DateTime)))
	// Chosen now, a process has no newer credentials than the round began with.
	var processes []*process
	for _, c := range r.calls {
		p := w.replica(c.replica, oneIn(w.dice, 2))
		w.enrol(c, p)
		c.faultFree = r.isFaultFree() && p.rotations == w.rotations
		processes = append(processes, p)
	}
	if r.faulty {
		w.api.disturb()
	}
	var calls sync.WaitGroup
	for i, c := range r.calls {
		p := processes[i]
		calls.Go(func() {
			time.Sleep(c.delay)
			if c.restart {
				p = w.restart(c.replica)
			}
			c.run(p)
			w.note(c)
		})
	}
	if r.rotateAfter > 0 {
		w.after(r.rotateAfter, func() { w.rotate("credentials rotated under load") })
	}
	calls.Wait()
	w.background.Wait()
	synctest.Wait()
	w.api.calm(r)
	w.clockJumped = w.clockJumped || r.sleepy
	w.judge(r)
}

func (w *world) after(d time.Duration, do func()) {
	w.background.Go(func() {
		time.Sleep(d)
		do()
	})
}

func (w *world) enrol(c *call, p *process) {
	in := c.intent
	w.tally[operations]++
	if in.first.time.IsZero() {
		in.first = w.now()
	}
	if c.body != original {
		w.count("changed body", 1)
	}
	if c.revision > 0 {
		w.count("revision", 1)
	}
	switch {
	case p.skew < 0:
		w.count("call with a slow clock", 1)
	case p.skew > 0:
		w.count("call with a fast clock", 1)
	}
	if c.revision > in.revision && c.body != invalid {
		in.body = c.body
	}
	in.revision = max(in.revision, c.revision)
	in.varied = in.varied || c.body != original || c.revision > 0 || p.rotations != w.rotations
}
