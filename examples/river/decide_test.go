package main

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/assert"

	maxpay "github.com/maxpaygo/maxpay-go"
)

func TestErrorsMapToAStateAndAnAnswer(t *testing.T) {
	unknown := func(err error) error { return &maxpay.OutcomeUnknownError{Key: "k", Err: err} }
	const (
		done    = "stored, complete"
		retry   = "sending, retry"
		snooze  = "sending, snooze 1m30s"
		refusal = "refused, cancel"
		person  = "review, cancel"
	)
	for name, tt := range map[string]struct {
		err                error
		first, later, last string
	}{
		"success":                 {nil, done, done, done},
		"a server error":          {&maxpay.APIError{StatusCode: 503}, retry, retry, person},
		"the job's timeout":       {context.DeadlineExceeded, retry, retry, person},
		"an unknown outcome":      {unknown(&maxpay.APIError{StatusCode: 500}), retry, retry, person},
		"a refusal after a doubt": {unknown(&maxpay.APIError{StatusCode: 422}), retry, retry, person},
		"an error of no kind":     {errors.New("the certificate has expired"), person, person, person},
		"a rate limit":            {&maxpay.APIError{StatusCode: 429, RetryAfter: 90 * time.Second}, snooze, snooze, person},
		"a doubt with a wait":     {unknown(&maxpay.APIError{StatusCode: 503, RetryAfter: 90 * time.Second}), snooze, snooze, person},
		"a refusal":               {&maxpay.APIError{StatusCode: 422}, refusal, person, person},
		"a bad value":             {&maxpay.ValidationError{Field: "amount"}, refusal, person, person},
		"a legal number in use":   {&maxpay.DuplicatedLegalNumberError{APIError: &maxpay.APIError{StatusCode: 409}}, person, person, person},
		"an unsettled doubt":      {unknown(maxpay.ErrUnsettled), person, person, person},
		"a changed body":          {maxpay.ErrBodyChanged, person, person, person},
		"a changed body in doubt": {unknown(maxpay.ErrBodyChanged), person, person, person},
		"a later revision":        {maxpay.ErrSuperseded, person, person, person},
		"a mismatch":              {&maxpay.MismatchError{}, person, person, person},
		"a duplicate":             {&maxpay.DuplicateError{IDs: []int64{1, 2}}, person, person, person},
	} {
		t.Run(name, func(t *testing.T) {
			job := func(attempt int, age time.Duration) *rivertype.JobRow {
				return &rivertype.JobRow{Attempt: attempt, MaxAttempts: 25, CreatedAt: time.Now().Add(-age)}
			}
			assert.Equal(t, tt.first, describe(decide(tt.err, job(1, 0), 1)))
			assert.Equal(t, tt.later, describe(decide(tt.err, job(1, time.Hour), 2)), "after a snooze")
			assert.Equal(t, tt.last, describe(decide(tt.err, job(25, time.Hour), 25)), "on the last attempt")
			assert.Equal(t, tt.last, describe(decide(tt.err, job(1, 25*time.Hour), 900)), "after a day of snoozes")
		})
	}
}

func describe(next state, answer error) string {
	if snooze, ok := errors.AsType[*river.JobSnoozeError](answer); ok {
		return fmt.Sprint(next, ", snooze ", snooze.Duration)
	}
	if _, ok := errors.AsType[*river.JobCancelError](answer); ok {
		return fmt.Sprint(next, ", cancel")
	}
	if answer != nil {
		return fmt.Sprint(next, ", retry")
	}
	return fmt.Sprint(next, ", complete")
}
