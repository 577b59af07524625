package maxpaytest

import (
	"crypto/rand"
	"fmt"
	"slices"
	"time"
)

const (
	firstRedelivery  = 30 * time.Second
	deliveryAttempts = 8
)

type event struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	CreatedAt time.Time `json:"createdAt"`
	Data      any       `json:"data"`

	webhookIDs []int64
}

// parcel is an attempt that is yet to be made.
type parcel struct {
	event     *event
	webhookID int64
	attempt   int
}

type outbox struct {
	events  map[string]*event
	queue   []parcel
	history table[Delivery]
	drained chan struct{} // not nil while a goroutine works the queue
	alarm   *time.Timer
	alarmAt time.Time
}

// emit sends an event to the webhooks that want it. With none, data is not even built.
func (s *Server) emit(eventType string, data func() any) {
	var to []int64
	for _, e := range s.webhooks.entries {
		if w := e.row; w.Status == active && slices.Contains(w.Events, eventType) {
			to = append(to, w.ID)
		}
	}
	if to == nil {
		return
	}
	s.publish(eventType, data(), to)
	if s.behavior.Additions {
		s.publish("novelty.announced", struct{}{}, to)
	}
}

func (s *Server) publish(eventType string, data any, webhookIDs []int64) *event {
	e := &event{"evt_" + rand.Text(), eventType, s.stamp(), data, webhookIDs}
	put(&s.outbox.events, e.ID, e)
	s.enqueue(e)
	return e
}

func (s *Server) enqueue(e *event) {
	for _, id := range e.webhookIDs {
		s.outbox.queue = append(s.outbox.queue, parcel{e, id, 1})
	}
}

// wakeOutbox starts the sender if it has work. While there are webhooks it also
// sets a timer for the next task, whose event must go out though no request comes.
func (s *Server) wakeOutbox() {
	o := &s.outbox
	if len(o.queue) > 0 && o.drained == nil && s.lifetime.Err() == nil {
		o.drained = make(chan struct{})
		go s.drainOutbox()
	}
	var next time.Time
	if len(s.webhooks.entries) > 0 && len(s.agenda.tasks) > 0 && s.lifetime.Err() == nil {
		next = s.agenda.tasks[0].at
	}
	if o.alarm != nil && (next.IsZero() || !next.Equal(o.alarmAt)) {
		o.alarm.Stop()
		o.alarm = nil
	}
	if o.alarm == nil && !next.IsZero() {
		o.alarm, o.alarmAt = time.AfterFunc(next.Sub(s.Now()), func() { s.Advance(0) }), next
	}
}

// FlushWebhooks waits until every delivery that is due has been attempted. A
// failed one is due again 30 seconds later on the fake's clock, then 60, and so
// on. Do not call it from the handler that receives them.
func (s *Server) FlushWebhooks() {
	s.lock()
	s.wakeOutbox()
	drained := s.outbox.drained
	s.unlock()
	if drained != nil {
		<-drained
	}
}

// Redeliver sends an event again, with a new delivery id, as if its
// acknowledgement had been lost, and waits for the attempt.
func (s *Server) Redeliver(eventID string) error {
	s.lock()
	e := s.outbox.events[eventID]
	if e != nil {
		s.enqueue(e)
	}
	s.unlock()
	if e == nil {
		return fmt.Errorf("maxpaytest: no event %q was sent: take the EventID from Deliveries", eventID)
	}
	s.FlushWebhooks()
	return nil
}

// Deliveries returns the attempts to deliver events so far, oldest first.
func (s *Server) Deliveries() []Delivery { return snapshot(s, &s.outbox.history, copied) }
