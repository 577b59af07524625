package maxpaytest

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"syscall"
	"time"

	"github.com/google/uuid"
)

// Delivery is one attempt to deliver an event.
type Delivery struct {
	ID        string    `json:"id"` // X-MaxPay-Delivery-Id
	WebhookID int64     `json:"webhookId"`
	EventID   string    `json:"eventId"`
	EventType string    `json:"eventType"`
	Time      time.Time `json:"time"`
	Body      string    `json:"-"`
	// Status is the receiver's answer. If it is 0, Error says why there was none.
	Status int    `json:"status"`
	Error  string `json:"error,omitzero"`
}

var errNotLoopback = errors.New("not sent: the fake delivers only to loopback")

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// loopbackOnly has no proxy and, being a bare transport, follows no redirect.
// It checks the address too, since a resolver may map localhost anywhere.
var loopbackOnly = &http.Transport{
	DisableKeepAlives: true,
	DialContext: (&net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if host, _, err := net.SplitHostPort(address); err != nil || !isLoopback(host) {
			return errNotLoopback
		}
		return nil
	}}).DialContext,
}

// drainOutbox makes the queued attempts one at a time, in order.
func (s *Server) drainOutbox() {
	for {
		p, to, ok := s.nextParcel()
		if !ok {
			return
		}
		d := Delivery{
			ID: uuid.NewString(), WebhookID: to.ID, EventID: p.event.ID, EventType: p.event.Type,
			Time: timestamp(s.Now()), Body: string(encode(p.event, s.behavior)),
		}
		var err error
		if d.Status, err = s.post(to, d); err != nil {
			d.Error = err.Error()
		}
		s.recordAttempt(p, d)
	}
}

func (s *Server) nextParcel() (parcel, webhook, bool) {
	s.lock()
	defer s.unlock()
	o := &s.outbox
	for len(o.queue) > 0 && s.lifetime.Err() == nil {
		p := o.queue[0]
		o.queue = o.queue[1:]
		if w := s.webhooks.get(p.webhookID); w != nil && w.Status == active {
			return p, *w, true
		}
	}
	close(o.drained)
	o.drained = nil
	return parcel{}, webhook{}, false
}

func (s *Server) post(to webhook, d Delivery) (int, error) {
	ctx, cancel := context.WithTimeout(s.lifetime, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewBufferString(d.Body))
	if err != nil {
		return 0, err
	}
	if !isLoopback(request.URL.Hostname()) {
		return 0, errNotLoopback
	}
	t := strconv.FormatInt(d.Time.Unix(), 10)
	signature := "t=" + t
	if s.behavior.TwoSignatures && d.Time.Before(to.oldSecretUntil) {
		signature += sign(to.oldSecret, t, d.Body)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-MaxPay-Signature", signature+sign(to.Secret, t, d.Body))
	request.Header.Set("X-MaxPay-Timestamp", t)
	request.Header.Set("X-MaxPay-Event", d.EventType)
	request.Header.Set("X-MaxPay-Delivery-Id", d.ID)
	response, err := loopbackOnly.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	return response.StatusCode, nil
}

func sign(secret, t, body string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(t + "." + body))
	return fmt.Sprintf(",v1=%x", mac.Sum(nil))
}

func (s *Server) recordAttempt(p parcel, d Delivery) {
	s.lock()
	defer s.unlock()
	s.outbox.history.insert(d, d.Time)
	w := s.webhooks.get(p.webhookID)
	if w == nil {
		return
	}
	w.LastDeliveryAt, w.LastDeliveryStatus = d.Time, failed
	switch {
	case d.Status/100 == 2:
		w.LastDeliveryStatus = "SUCCESS"
	case p.attempt == deliveryAttempts:
		w.Status = failed
	default:
		s.schedule(s.now.Add(firstRedelivery<<(p.attempt-1)), func() {
			p.attempt++
			s.outbox.queue = append(s.outbox.queue, p)
		})
	}
}
