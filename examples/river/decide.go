package main

import (
	"errors"
	"net/http"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// state is a value of maxpay_state, which schema.sql explains.
type state string

const (
	sending state = "sending"
	stored  state = "stored"
	refused state = "refused"
	review  state = "review"
)

// giveUpAfter is the age at which a failing job goes to a person. Attempts alone
// would set no limit, since a snooze uses none.
const giveUpAfter = 24 * time.Hour

// decide maps the error of an Ensure to the row's next state and the job's answer
// to River. tries counts the row's calls, this one included.
func decide(err error, job *rivertype.JobRow, tries int) (state, error) {
	isLastTry := job.Attempt >= job.MaxAttempts || time.Since(job.CreatedAt) > giveUpAfter
	switch {
	case err == nil:
		return stored, nil
	case isRefusal(err) && tries == 1: // a refusal says nothing of what an earlier try did
		return refused, river.JobCancel(err)
	case !maxpay.TryLater(err), isLastTry:
		return review, river.JobCancel(err)
	case maxpay.RetryAfter(err) > 0:
		return sending, river.JobSnooze(maxpay.RetryAfter(err))
	default:
		return sending, err // River retries it, with its own backoff
	}
}

// isRefusal reports whether the call stored nothing, and would be refused again.
func isRefusal(err error) bool {
	if errors.Is(err, maxpay.ErrOutcomeUnknown) || maxpay.TryLater(err) {
		return false
	}
	if reply, ok := errors.AsType[*maxpay.APIError](err); ok {
		return reply.StatusCode != http.StatusConflict // a 409 speaks of a record that exists
	}
	_, isInvalid := errors.AsType[*maxpay.ValidationError](err)
	return isInvalid
}
