package maxpaytest

import (
	"container/heap"
	"time"
)

var argentina = time.FixedZone("-03", -3*60*60)

// Now returns the time on the fake's clock: real time, plus what was advanced.
func (s *Server) Now() time.Time { return time.Now().Add(time.Duration(s.offset.Load())) }

// Advance moves the clock forward. Keys and tokens expire, and provisioning,
// batches, transfers, the nightly expiry and redeliveries happen as they fall due.
// It panics if d is negative.
func (s *Server) Advance(d time.Duration) {
	if d < 0 {
		panic("maxpaytest: Advance cannot move the clock back")
	}
	s.offset.Add(int64(d))
	s.lock()
	defer s.unlock()
	s.outbox.alarmAt = time.Time{}
}

// lock takes the mutex and runs what has fallen due, each task at its own
// time. That is why the fake needs no goroutine to make progress.
func (s *Server) lock() {
	s.mu.Lock()
	now := s.Now()
	for len(s.agenda.tasks) > 0 && !s.agenda.tasks[0].at.After(now) {
		next := heap.Pop(&s.agenda).(*task)
		s.now = next.at
		next.run()
	}
	s.now = now
}

func (s *Server) unlock() {
	s.wakeOutbox()
	s.mu.Unlock()
}

// stamp is the present as the API writes it.
func (s *Server) stamp() time.Time { return timestamp(s.now) }

func (s *Server) today() string { return s.now.In(argentina).Format(time.DateOnly) }

func timestamp(t time.Time) time.Time { return time.Unix(t.Unix(), 0).In(argentina) }

// midnight returns the start of a YYYY-MM-DD day in Argentina.
func midnight(date string) (time.Time, error) {
	return time.ParseInLocation(time.DateOnly, date, argentina)
}

func (s *Server) schedule(at time.Time, run func()) {
	if at.Before(s.now) {
		at = s.now
	}
	s.agenda.added++
	heap.Push(&s.agenda, &task{at, s.agenda.added, run})
}

type task struct {
	at    time.Time
	order int
	run   func()
}

// agenda is a heap of tasks, earliest first.
type agenda struct {
	tasks []*task
	added int
}

func (a *agenda) Len() int      { return len(a.tasks) }
func (a *agenda) Swap(i, j int) { a.tasks[i], a.tasks[j] = a.tasks[j], a.tasks[i] }
func (a *agenda) Push(t any)    { a.tasks = append(a.tasks, t.(*task)) }

func (a *agenda) Less(i, j int) bool {
	x, y := a.tasks[i], a.tasks[j]
	return x.at.Before(y.at) || x.at.Equal(y.at) && x.order < y.order
}

func (a *agenda) Pop() any {
	last := len(a.tasks) - 1
	t := a.tasks[last]
	a.tasks[last], a.tasks = nil, a.tasks[:last]
	return t
}
