package main

import (
	"context"
	"errors"
	"net/http"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
)

const (
	statusDone   = 0
	statusPerson = 1
	statusUsage  = 2
	statusAgain  = 3
)

const statusHelp = `Exit status:
  0  every row is uploaded or skipped
  1  some rows need a person (conflict, rejected)
  2  bad usage, settings or file; nothing was sent
  3  run it again (unknown, notAttempted); it wins over 1`

var statusFor = map[outcome.Action]int{outcome.Nothing: statusDone, outcome.NeedsPerson: statusPerson, outcome.RunAgain: statusAgain}

// stoppedError is a signal or the end of --timeout.
type stoppedError struct{ error }

func stopped(ctx context.Context) error { return stoppedError{context.Cause(ctx)} }

// verdict is how a job ended. The job gives the ExitStatus of its rows, stop and wrote; the runner, the rest.
type verdict struct {
	DryRun     bool   `json:"dryRun"`
	ExitStatus int    `json:"exitStatus"`
	Error      string `json:"error,omitzero"`
	Report     string `json:"report,omitzero"`

	stop  error // why the job stopped early, if it did
	wrote bool  // something may have been stored
}

func (v *verdict) common() *verdict { return v }

// fail records something that went wrong besides the rows. A status of 2 stands, since it says that nothing was sent.
func (v *verdict) fail(text string, status int) {
	if v.Error != "" {
		v.Error += "; "
	}
	v.Error += text
	if v.ExitStatus != statusUsage {
		v.ExitStatus = max(v.ExitStatus, status)
	}
}

// explainStop turns an early stop into a status and advice.
func (v *verdict) explainStop(ctx context.Context, scopes string) {
	if v.stop == nil {
		return
	}
	if ctx.Err() != nil {
		v.stop = stopped(ctx)
	}
	text := "stopped early: " + strings.ReplaceAll(v.stop.Error(), "maxpay: ", "")
	if ctx.Err() == nil && !maxpay.TryLater(v.stop) {
		text += "; " + adviceFor(v.stop, scopes)
		if !v.wrote {
			v.ExitStatus = statusUsage
		}
	}
	v.fail(text, statusAgain)
}

// adviceFor is for a failure that waiting will not cure: the credentials, a scope, the URL or its certificate.
func adviceFor(err error, scopes string) string {
	refusal, refused := errors.AsType[*maxpay.APIError](err)
	switch {
	case refused && refusal.StatusCode == http.StatusUnauthorized:
		return "check " + envClientID + " and " + envClientSecret + ", or client-id and " + keySecretFile + " in the settings file"
	case refused && refusal.StatusCode == http.StatusForbidden, errors.Is(err, bulk.ErrMissingScope):
		return "the API key must " + scopes
	}
	return "check " + envBaseURL + ", or base-url in the settings file"
}
