package bulk

import (
	"context"
	"errors"
	"net/http"
	"sync"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/parallel"
)

// workers is enough for 1,000 requests a second at 50 ms each. The client slows them to the server's rate.
const workers = 64

// session is what the requests of one job share. It is safe for concurrent use.
type session struct {
	client *maxpay.Client
	// stop ends the job's context. The first cause is the job's error.
	stop     context.CancelCauseFunc
	progress *progressReporter
	writes   writeHealth
}

func (s *session) stopOnError(err error) {
	if err != nil {
		s.stop(err)
	}
}

// judgeFailure says how a row ends when its write gave err. It stops the job if every row would get the same answer.
func (s *session) judgeFailure(ctx context.Context, err error) verdict {
	if isDenied(err) {
		s.stop(err)
	}
	if duplicate, ok := errors.AsType[*maxpay.DuplicateError](err); ok {
		return verdict{Conflict, storedTwiceReason(duplicate.IDs)}
	}
	switch {
	case errors.Is(err, maxpay.ErrOutcomeUnknown):
		return verdict{Unknown, outcome.Fill(noAnswer, err)}
	case isRefusal(err) && !isDenied(err):
		return verdict{Rejected, outcome.Fill(refusedByServer, err)}
	case ctx.Err() != nil:
		return verdict{NotAttempted, outcome.Fill(stoppedEarly, context.Cause(ctx))}
	}
	return verdict{NotAttempted, outcome.Fill(stoppedEarly, err)}
}

// isRefusal reports whether the API, or the SDK's own checks, said no to a write.
func isRefusal(err error) bool {
	if errors.Is(err, maxpay.ErrOutcomeUnknown) || maxpay.TryLater(err) || isFromProxy(err) {
		return false
	}
	return isA[*maxpay.ValidationError](err) || isA[*maxpay.APIError](err)
}

// isDenied reports whether the credentials or their scopes were refused.
func isDenied(err error) bool {
	e, ok := errors.AsType[*maxpay.APIError](err)
	return ok && (e.StatusCode == http.StatusUnauthorized || e.Code == "insufficient-scope" || e.Code == "forbidden")
}

// isFromProxy reports whether err is a 4xx that the API itself did not give, and so says nothing of a row.
func isFromProxy(err error) bool {
	e, ok := errors.AsType[*maxpay.APIError](err)
	return ok && e.Code == "" && e.StatusCode < http.StatusInternalServerError && !maxpay.TryLater(err)
}

func isA[E error](err error) bool {
	var target E
	return errors.As(err, &target)
}

func hasStatus(err error, status int) bool {
	e, ok := errors.AsType[*maxpay.APIError](err)
	return ok && e.StatusCode == status
}

func ignoreIncomplete(err error) error {
	if errors.Is(err, maxpay.ErrListIncomplete) {
		return nil
	}
	return err
}

// inParallel calls work for each item, side by side, until the context ends.
func inParallel[T any](ctx context.Context, items []T, work func(T)) {
	inParallelUpTo(ctx, workers, items, work)
}

// readEach calls read for each item, side by side, and returns the items whose list may lack rows.
func readEach[T any](ctx context.Context, items []T, read func(T) (complete bool)) (incomplete []T) {
	var mu sync.Mutex
	inParallel(ctx, items, func(item T) {
		complete := read(item)
		if !complete {
			mu.Lock()
			defer mu.Unlock()
			incomplete = append(incomplete, item)
		}
	})
	return incomplete
}

func inParallelUpTo[T any](ctx context.Context, limit int, items []T, work func(T)) {
	parallel.Each(items, limit, func(item T) {
		if ctx.Err() == nil {
			work(item)
		}
	})
}
