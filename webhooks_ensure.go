package maxpay

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// mostReplays bounds the deleted endpoints that Ensure steps past.
const mostReplays = 100

func eventSet(events []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(events))), " ")
}

// Ensure returns the endpoint with p's URL, and creates it if there is none. It
// has its Secret only if created is true: if you have lost that, call
// RotateSecret. One with other events, or that has FAILED, is a [*MismatchError].
func (s *WebhookService) Ensure(ctx context.Context, p WebhookParams, opts ...CallOption) (webhook *Webhook, created bool, err error) {
	w, err := s.prepare(&p, opts)
	if err != nil {
		return nil, false, err
	}
	stored, err := s.withURL(ctx, p.URL)
	if err != nil {
		return nil, false, err
	}
	if len(stored) == 0 {
		webhook, err = s.createOnce(ctx, &w, p.URL)
		return webhook, err == nil, err
	}
	if len(stored) > 1 {
		duplicate := &DuplicateError{}
		for _, other := range slices.Backward(stored) {
			duplicate.IDs = append(duplicate.IDs, other.ID)
		}
		return nil, false, duplicate
	}
	return verify(stored[0], false, func(stored *Webhook) []Difference {
		var d differences
		differ(&d, "events", eventSet(stored.Events), eventSet(p.Events))
		d.void(stored.Status == WebhookFailed, string(stored.Status))
		return d
	})
}

func (s *WebhookService) withURL(ctx context.Context, url string) ([]*Webhook, error) {
	var found []*Webhook
	for stored, err := range list[Webhook](ctx, s.col.c, listing[Webhook]{path: s.col.path, proof: true}) {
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
func (s *WebhookService) createOnce(ctx context.Context, w *write, url string) (*Webhook, error) {
	if w.hasKey {
		return s.col.create(ctx, w, nil)
	}
	// A digest, since keys are logged and a URL may hold a secret.
	id := identity{resource: "whk", businessKey: [3]string{uuid.NewSHA1(keyNamespace, w.Body).String()}}
	start := s.col.c.sender.Now()
	for range mostReplays {
		w.Key = id.key(s.col.c.company, 0)
		webhook, err := s.col.create(ctx, w, nil)
		if err != nil {
			return nil, err
		}
		stored, err := s.col.readBack(ctx, w, webhook.ID)
		switch gone := statusOf(err) == http.StatusNotFound || (err == nil && stored.URL != url); {
		case gone:
		case err == nil || start.Sub(webhook.CreationDate) < replayByOurClock: // a failed read must not cost a new one its secret
			return webhook, nil
		default:
			return nil, err
		}
		id.businessKey[1] = formatID(webhook.ID)
	}
	return nil, errors.New("maxpay: this endpoint was created and deleted too often today: call Create")
}
