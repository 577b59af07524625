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
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/keyformat"
	"github.com/maxpaygo/maxpay-go/internal/loopback"
	"github.com/maxpaygo/maxpay-go/internal/rest"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// WebhookService is /webhooks: where the server sends events. Package webhook receives them.
type WebhookService struct {
	c *Client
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
	return check.That(p.URL == "" || (err == nil && u.Host != "" && (u.Scheme == "https" || (u.Scheme == "http" && loopback.Host(u.Hostname())))),
		"url", "must be an absolute https URL")
}

func (s *WebhookService) prepare(p *WebhookParams, opts []CallOption) (rest.Write, error) {
	if err := cmp.Or(check.Text("url", p.URL), p.checkURL(), check.That(len(p.Events) > 0, "events", "is required")); err != nil {
		return rest.Write{}, err
	}
	w, err := rest.NewPost(resource[Webhook](s.c).Path, p, opts)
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
func (s *WebhookService) Create(ctx context.Context, p WebhookParams, opts ...CallOption) (_ *Webhook, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Webhooks.Create")
	defer call.End(&err)
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, err
	}
	return resource[Webhook](s.c).Create(ctx, w)
}

// Get is GET /webhooks/{id}.
func (s *WebhookService) Get(ctx context.Context, id int64) (*Webhook, error) {
	return resource[Webhook](s.c).Get(ctx, id, nil)
}

// List is GET /webhooks.
func (s *WebhookService) List(ctx context.Context) iter.Seq2[*Webhook, error] {
	return resource[Webhook](s.c).List(ctx, rest.Filter[Webhook]{})
}

var webhookForm = rest.Form{Names: []string{"url", "events"}}

// Update is PUT /webhooks/{id}. A field left empty keeps its value. See [UpdateError].
func (s *WebhookService) Update(ctx context.Context, id int64, p WebhookParams, opts ...CallOption) (*Webhook, error) {
	if err := p.checkURL(); err != nil {
		return nil, err
	}
	change := func(w *Webhook) error {
		rest.SetIfGiven(&w.URL, p.URL)
		if len(p.Events) > 0 {
			w.Events = p.Events
		}
		return nil
	}
	return resource[Webhook](s.c).Edit(ctx, id, rest.Edit[Webhook]{Form: webhookForm, Change: change}, opts)
}

// Delete is DELETE /webhooks/{id}.
func (s *WebhookService) Delete(ctx context.Context, id int64, opts ...CallOption) error {
	return resource[Webhook](s.c).Delete(ctx, id, opts)
}

// Pause is POST /webhooks/{id}/pauses.
func (s *WebhookService) Pause(ctx context.Context, id int64, opts ...CallOption) (*Webhook, error) {
	return resource[Webhook](s.c).Change(ctx, http.MethodPost, id, "/pauses", nil, opts)
}

// Resume is POST /webhooks/{id}/activations.
func (s *WebhookService) Resume(ctx context.Context, id int64, opts ...CallOption) (*Webhook, error) {
	return resource[Webhook](s.c).Change(ctx, http.MethodPost, id, "/activations", nil, opts)
}

// RotateSecret is POST /webhooks/{id}/secret-rotations. It returns the new secret, which is never shown again.
func (s *WebhookService) RotateSecret(ctx context.Context, id int64, opts ...CallOption) (_ string, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Webhooks.RotateSecret")
	defer call.End(&err)
	w, reply, err := resource[Webhook](s.c).Act(ctx, http.MethodPost, id, "/secret-rotations", nil, opts)
	if err != nil {
		return "", err
	}
	var rotated struct {
		Secret string `json:"secret"`
	}
	if wire.Decode(reply, &rotated) != nil || rotated.Secret == "" {
		return "", w.Unknown(errors.New("the reply has no secret"))
	}
	return rotated.Secret, nil
}

// SendTest is POST /webhooks/{id}/deliveries. Its reply is not documented.
func (s *WebhookService) SendTest(ctx context.Context, id int64, opts ...CallOption) (json.RawMessage, error) {
	_, reply, err := resource[Webhook](s.c).Act(ctx, http.MethodPost, id, "/deliveries", nil, opts)
	return reply, err
}

// Deliveries is GET /webhooks/{id}/deliveries. Its rows are not documented.
func (s *WebhookService) Deliveries(ctx context.Context, id int64) iter.Seq2[json.RawMessage, error] {
	return resource[Webhook](s.c).ListRaw(ctx, id, "/deliveries")
}

// mostReplays bounds the deleted endpoints that Ensure steps past.
const mostReplays = 100

func eventSet(events []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(events))), " ")
}

// Ensure returns the endpoint with p's URL, and creates it if there is none. It
// has its Secret only if created is true: if you have lost that, call
// RotateSecret. One with other events, or that has FAILED, is a [*MismatchError].
func (s *WebhookService) Ensure(ctx context.Context, p WebhookParams, opts ...CallOption) (webhook *Webhook, created bool, err error) {
	ctx, call := s.c.api.StartCall(ctx, "Webhooks.Ensure")
	defer call.End(&err)
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, false, err
	}
	stored, err := s.withURL(ctx, p.URL)
	if err != nil {
		return nil, false, err
	}
	if len(stored) == 0 {
		webhook, err = s.createOnce(ctx, w, p.URL)
		return webhook, err == nil, err
	}
	if len(stored) > 1 {
		duplicate := &DuplicateError{}
		for _, other := range slices.Backward(stored) {
			duplicate.IDs = append(duplicate.IDs, other.ID)
		}
		return nil, false, duplicate
	}
	webhook = stored[0]
	return resource[Webhook](s.c).Verify(webhook, false, slices.Concat(
		diff.Field("events", eventSet(webhook.Events), eventSet(p.Events)),
		diff.Void(webhook.Status == WebhookFailed, webhook.Status),
	))
}

func (s *WebhookService) withURL(ctx context.Context, url string) ([]*Webhook, error) {
	var found []*Webhook
	for stored, err := range resource[Webhook](s.c).Paged(nil).Complete(ctx) {
		if err != nil {
			return nil, err
		}
		if stored.URL == url {
			found = append(found, stored)
		}
	}
	return found, nil
}

// createOnce derives its key from the body, so that replicas make one endpoint. If
// that replays one which has been deleted or moved since, its id goes into the next key.
func (s *WebhookService) createOnce(ctx context.Context, w rest.Write, url string) (*Webhook, error) {
	if w.HasOwnKey {
		return resource[Webhook](s.c).Create(ctx, w)
	}
	// A digest, since keys are logged and a URL may hold a secret.
	id := identity{resource: "whk", businessKey: [3]string{uuid.NewSHA1(keyformat.Namespace, w.Body).String()}}
	start := s.c.api.Sender.Now()
	for range mostReplays {
		w.Key = id.key(s.c.company, 0)
		webhook, err := resource[Webhook](s.c).Create(ctx, w)
		if err != nil {
			return nil, err
		}
		stored, err := resource[Webhook](s.c).ReadBack(ctx, w, webhook.ID)
		gone := rest.IsAbsent(err) || (err == nil && stored.URL != url)
		isNew := start.Sub(webhook.CreationDate) < rest.ReplayByOurClock
		if !gone && (err == nil || isNew) { // a failed read must not cost a new one its secret
			return webhook, nil
		}
		if !gone {
			return nil, err
		}
		id.businessKey[1] = wire.ID(webhook.ID)
	}
	return nil, errors.New("maxpay: this endpoint was created and deleted too often today: call Create")
}
