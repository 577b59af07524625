package maxpay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/loopback"
)

// WebhookService is /webhooks: where the server sends events. Package webhook receives them.
type WebhookService struct {
	col collection[Webhook, *Webhook]
}

// WebhookStatus is an endpoint's state.
type WebhookStatus string

// An endpoint is marked as failed after a run of failed deliveries.
const (
	WebhookActive WebhookStatus = "ACTIVE"
	WebhookPaused WebhookStatus = "PAUSED"
	WebhookFailed WebhookStatus = "FAILED"
)

// Webhook is a registered endpoint.
type Webhook struct {
	ID     int64         `json:"id"`
	URL    string        `json:"url"`
	Events []string      `json:"events"`
	Status WebhookStatus `json:"status"`
	// Secret signs the events. It is given only when the endpoint is created: store it then.
	Secret           string    `json:"secret,omitzero"`
	SecretMaskedTail string    `json:"secretMaskedTail,omitzero"`
	LastDeliveryAt   time.Time `json:"lastDeliveryAt,omitzero"`
	// LastDeliveryStatus is SUCCESS or FAILED.
	LastDeliveryStatus string    `json:"lastDeliveryStatus,omitzero"`
	CreationDate       time.Time `json:"creationDate,omitzero"`
	ModificationDate   time.Time `json:"modificationDate,omitzero"`
}

func (w *Webhook) recordID() int64 { return w.ID }

// String leaves the secret out, and the URL, which may hold one.
func (w Webhook) String() string {
	return fmt.Sprintf("maxpay.Webhook{ID: %d, Status: %q, Events: %q}", w.ID, w.Status, w.Events)
}

// GoString is [Webhook.String], for the %#v verb.
func (w Webhook) GoString() string { return w.String() }

// LogValue is [Webhook.String], for log/slog.
func (w Webhook) LogValue() slog.Value { return slog.StringValue(w.String()) }

// WebhookParams describes an endpoint. A create needs both fields, an update either.
type WebhookParams struct {
	// URL must be HTTPS. Plain HTTP passes only on loopback, for a fake server.
	URL    string   `json:"url,omitzero"`
	Events []string `json:"events,omitempty"`
}

func (p *WebhookParams) checkURL() error {
	u, err := url.Parse(p.URL)
	return check(p.URL == "" || (err == nil && u.Host != "" && (u.Scheme == "https" || (u.Scheme == "http" && loopback.Host(u.Hostname())))),
		"url", "must be an absolute https URL")
}

func (s *WebhookService) prepare(p *WebhookParams, opts []CallOption) (write, error) {
	if err := cmp.Or(checkText("url", p.URL), p.checkURL(), check(len(p.Events) > 0, "events", "is required")); err != nil {
		return write{}, err
	}
	w, err := newPost(s.col.path, p, opts)
	w.Lookup = func(ctx context.Context, keyMayBeLost bool) ([]byte, error) {
		if !keyMayBeLost {
			return nil, nil // only a replay can bring the secret back
		}
		stored, err := s.withURL(ctx, p.URL)
		if len(stored) > 0 {
			err = fmt.Errorf("endpoint %d has this URL: call Ensure, and RotateSecret for its secret", stored[0].ID)
		}
		return nil, err
	}
	return w, err
}

// Create is POST /webhooks. Its key is random: a derived one would replay an
// endpoint that was deleted since, or a secret that was rotated. In a script that is re-run, use Ensure.
func (s *WebhookService) Create(ctx context.Context, p WebhookParams, opts ...CallOption) (*Webhook, error) {
	w, err := s.prepare(&p, opts)
	return s.col.create(ctx, &w, err)
}

// Get is GET /webhooks/{id}.
func (s *WebhookService) Get(ctx context.Context, id int64) (*Webhook, error) {
	return s.col.get(ctx, id, nil)
}

// List is GET /webhooks.
func (s *WebhookService) List(ctx context.Context) iter.Seq2[*Webhook, error] {
	return list(ctx, s.col.c, listing[Webhook]{path: s.col.path})
}

var webhookForm = form{names: []string{"url", "events"}}

// Update is PUT /webhooks/{id}. A field left empty keeps its value. See [UpdateError].
func (s *WebhookService) Update(ctx context.Context, id int64, p WebhookParams, opts ...CallOption) (*Webhook, error) {
	if err := p.checkURL(); err != nil {
		return nil, err
	}
	change := func(w *Webhook) error {
		setIfGiven(&w.URL, p.URL)
		if len(p.Events) > 0 {
			w.Events = p.Events
		}
		return nil
	}
	return s.col.edit(ctx, id, edit[Webhook, *Webhook]{form: webhookForm, change: change}, opts)
}

// Delete is DELETE /webhooks/{id}.
func (s *WebhookService) Delete(ctx context.Context, id int64, opts ...CallOption) error {
	return s.col.delete(ctx, id, opts)
}

// Pause is POST /webhooks/{id}/pauses.
func (s *WebhookService) Pause(ctx context.Context, id int64, opts ...CallOption) (*Webhook, error) {
	return s.col.change(ctx, http.MethodPost, id, "/pauses", nil, opts)
}

// Resume is POST /webhooks/{id}/activations.
func (s *WebhookService) Resume(ctx context.Context, id int64, opts ...CallOption) (*Webhook, error) {
	return s.col.change(ctx, http.MethodPost, id, "/activations", nil, opts)
}

// RotateSecret is POST /webhooks/{id}/secret-rotations. It returns the new secret, which is never shown again.
func (s *WebhookService) RotateSecret(ctx context.Context, id int64, opts ...CallOption) (string, error) {
	w, reply, err := s.col.act(ctx, http.MethodPost, id, "/secret-rotations", nil, opts)
	if err != nil {
		return "", err
	}
	var rotated struct {
		Secret string `json:"secret"`
	}
	if decode(reply, &rotated) != nil || rotated.Secret == "" {
		return "", unconfirmed(w, errors.New("the reply has no secret"))
	}
	return rotated.Secret, nil
}

// SendTest is POST /webhooks/{id}/deliveries. Its reply is not documented.
func (s *WebhookService) SendTest(ctx context.Context, id int64, opts ...CallOption) (json.RawMessage, error) {
	_, reply, err := s.col.act(ctx, http.MethodPost, id, "/deliveries", nil, opts)
	return reply, err
}

// Deliveries is GET /webhooks/{id}/deliveries. Its rows are not documented.
func (s *WebhookService) Deliveries(ctx context.Context, id int64) iter.Seq2[json.RawMessage, error] {
	return s.col.listRaw(ctx, id, "/deliveries")
}
