package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

var (
	errBusy    = errors.New("webhook: the event is being handled")
	errJournal = errors.New("webhook: the journal cannot be used, so the event is left for a redelivery")
)

// NewHandler returns a handler that verifies each delivery, passes its event to
// handle, and answers 200 only if handle returns nil. Max Pay delivers again
// after any other answer, so return nil for the types that you ignore.
//
// Different events are handled side by side, and in no set order. A delivery of
// an event that is being handled gets 409. With a [Config.Journal] that holds
// across replicas, and a finished event gets 200 with no call to handle.
// See [Event.MayHaveRun] for an event that was started and not finished.
//
// handle's context outlives the sender's connection, so that work longer than
// the sender's 10 seconds can end. It ends at [Config.Timeout], or when the
// journal can no longer keep other replicas away: handle must stop then.
func NewHandler(cfg Config, handle func(context.Context, *Event) error) (http.Handler, error) {
	cfg.Secrets = slices.Clone(cfg.Secrets)
	if err := cfg.prepare(); err != nil {
		return nil, err
	}
	if handle == nil {
		return nil, errors.New("webhook: NewHandler needs a function to handle events")
	}
	if cfg.Journal != nil && cfg.Name == "" {
		return nil, errors.New(`webhook: Config.Name is required with a Journal: name what this handler does, such as "collect"`)
	}
	h := &handler{cfg: cfg, handle: handle}
	if cfg.SecretsFunc != nil && len(cfg.Secrets) == 0 {
		h.secrets = newSecretCache(cfg)
	} else if err := cfg.checkFixedSecrets(); err != nil {
		return nil, err
	}
	return http.HandlerFunc(h.serve), nil // printed, a struct would show the secrets
}

type handler struct {
	cfg    Config
	handle func(context.Context, *Event) error
	// secrets is nil if they are fixed.
	secrets *secretCache
	// running has the ids of the events that this handler is working on.
	running sync.Map
}

func (h *handler) serve(w http.ResponseWriter, r *http.Request) {
	status := h.deliver(w, r)
	if status == http.StatusOK {
		w.WriteHeader(status)
		return
	}
	http.Error(w, http.StatusText(status), status)
}

func (h *handler) deliver(w http.ResponseWriter, r *http.Request) (status int) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return http.StatusMethodNotAllowed
	}
	ctx := context.WithoutCancel(r.Context())
	e, err := h.read(w, r)
	if errors.Is(err, errNoSecrets) {
		h.logger().ErrorContext(ctx, "webhook delivery not verified", "error", err.Error())
		return http.StatusServiceUnavailable
	}
	if err != nil {
		h.logger().WarnContext(ctx, "webhook delivery refused", "error", err.Error())
		return refusalStatus(err)
	}
	switch err := h.once(ctx, e); {
	case err == nil:
		return http.StatusOK
	case errors.Is(err, errBusy):
		return http.StatusConflict
	default:
		h.logFailure(ctx, "webhook event not handled", e, err)
		if errors.Is(err, errJournal) {
			return http.StatusServiceUnavailable
		}
		return http.StatusInternalServerError
	}
}

func (h *handler) read(w http.ResponseWriter, r *http.Request) (*Event, error) {
	if r.ContentLength > h.cfg.MaxBodyBytes {
		return nil, ErrTooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, h.cfg.MaxBodyBytes))
	if errors.As(err, new(*http.MaxBytesError)) {
		return nil, ErrTooLarge
	} else if err != nil {
		return nil, fmt.Errorf("webhook: reading the body: %w", err)
	}
	signature := strings.Join(r.Header.Values(SignatureHeader), ",")
	if h.secrets != nil {
		return h.secrets.parse(body, signature)
	}
	return Parse(body, signature, h.cfg)
}

func refusalStatus(err error) int {
	switch {
	case errors.Is(err, ErrTooLarge):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, ErrMalformedSignature), errors.Is(err, ErrWrongSignature), errors.Is(err, ErrOutsideTolerance):
		return http.StatusUnauthorized
	default:
		return http.StatusBadRequest
	}
}

// once runs the function for e, unless e is finished or being handled.
func (h *handler) once(ctx context.Context, e *Event) error {
	if _, busy := h.running.LoadOrStore(e.ID, struct{}{}); busy {
		return errBusy
	}
	defer h.running.Delete(e.ID)
	if h.cfg.Journal == nil {
		return h.call(ctx, *e)
	}

	l, err := takeLease(ctx, &h.cfg, e)
	if l == nil {
		return err
	}
	e.MayHaveRun = !l.first
	leased, stopRenewing := l.keep(ctx)
	succeeded := false
	defer func() { // deferred, since the function may end its goroutine
		stopRenewing()
		// Work that was done is acknowledged even so: a redelivery could only repeat it.
		if err := l.release(ctx, succeeded); err != nil {
			h.logFailure(ctx, "the journal keeps a webhook event in doubt", e, err)
		}
	}()
	err = h.call(leased, *e)
	succeeded = err == nil
	if !succeeded {
		err = errors.Join(err, context.Cause(leased))
	}
	return err
}

// call gives the function an event of its own, which it may keep or change.
func (h *handler) call(ctx context.Context, e Event) (err error) {
	ctx, cancel := context.WithTimeout(ctx, h.cfg.Timeout)
	defer cancel()
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return h.handle(ctx, &e)
}

func (h *handler) logger() *slog.Logger { return cmp.Or(h.cfg.Logger, slog.Default()) }

func (h *handler) logFailure(ctx context.Context, message string, e *Event, err error) {
	h.logger().ErrorContext(ctx, message, "event", e.ID, "type", e.Type, "error", err.Error())
}
