package maxpaytest

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"time"
)

type webhook struct {
	ID                 int64     `json:"id"`
	URL                string    `json:"url"`
	Events             []string  `json:"events"`
	Status             string    `json:"status"`
	Secret             string    `json:"secret,omitzero"`
	SecretMaskedTail   string    `json:"secretMaskedTail"`
	LastDeliveryAt     time.Time `json:"lastDeliveryAt,omitzero"`
	LastDeliveryStatus string    `json:"lastDeliveryStatus,omitzero"`
	CreationDate       time.Time `json:"creationDate"`
	ModificationDate   time.Time `json:"modificationDate"`

	oldSecret      string
	oldSecretUntil time.Time
}

func (w *webhook) withoutSecret() webhook {
	view := *w
	view.Secret = ""
	return view
}

func (w *webhook) newSecret() {
	w.Secret = "whsec_" + rand.Text()
	w.SecretMaskedTail = "..." + w.Secret[len(w.Secret)-4:]
}

// webhookEdit is the body of a PUT, in which either member may be left out.
type webhookEdit struct {
	URL    string   `json:"url"`
	Events []string `json:"events"`
}

func (in *webhookEdit) check(v *invalidParams) {
	if in.URL != "" {
		u, err := url.Parse(in.URL)
		ok := err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http" && isLoopback(u.Hostname()))
		v.unless(ok, "url", "must be an https URL, or an http one on loopback")
	}
	v.unless(in.Events == nil || len(in.Events) > 0 && !slices.Contains(in.Events, ""), "events", "must name event types")
}

type webhookInput struct{ webhookEdit }

func (in *webhookInput) check(v *invalidParams) {
	v.required("url", in.URL)
	v.unless(in.Events != nil, "events", "is required")
	in.webhookEdit.check(v)
}

func (s *Server) createWebhook(_ *call, in *webhookInput) reply {
	w := webhook{ID: s.webhooks.nextID(), URL: in.URL, Events: in.Events, Status: active, CreationDate: s.stamp(), ModificationDate: s.stamp()}
	w.newSecret()
	s.webhooks.insert(w, s.now)
	return created("webhooks", w.ID, w)
}

func (s *Server) getWebhook(c *call) reply { return found(s.webhooks.get(c.id).withoutSecret()) }

func (s *Server) listWebhooks(c *call) reply {
	return page(s, listOf(s.parseQuery(c), s.webhooks.sorted()), (*webhook).withoutSecret)
}

func (s *Server) updateWebhook(c *call, in *webhookEdit) reply {
	w := s.webhooks.get(c.id)
	w.URL, w.ModificationDate = cmp.Or(in.URL, w.URL), s.stamp()
	if in.Events != nil {
		w.Events = in.Events
	}
	return found(w.withoutSecret())
}

func (s *Server) deleteWebhook(c *call) reply {
	s.webhooks.remove(c.id)
	return noContent()
}

func setWebhookStatus(status string) handler {
	return func(s *Server, c *call) reply {
		w := s.webhooks.get(c.id)
		w.Status, w.ModificationDate = status, s.stamp()
		return found(w.withoutSecret())
	}
}

func (s *Server) rotateSecret(c *call) reply {
	w := s.webhooks.get(c.id)
	w.oldSecret, w.oldSecretUntil, w.ModificationDate = w.Secret, s.now.Add(24*time.Hour), s.stamp()
	w.newSecret()
	return found(*w)
}

func (s *Server) sendTestEvent(c *call) reply {
	e := s.publish("webhook.test", struct{}{}, []int64{c.id})
	return reply{status: http.StatusAccepted, value: map[string]string{"eventId": e.ID}}
}

func (s *Server) listDeliveries(c *call) reply {
	l := listOf(s.parseQuery(c), s.outbox.history.sorted())
	where(l, c.id, func(d *Delivery) int64 { return d.WebhookID })
	return page(s, l, copied)
}
