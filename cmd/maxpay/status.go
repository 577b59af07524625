package main

import (
	"context"
	"errors"

	maxpay "github.com/maxpaygo/maxpay-go"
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

// stoppedError is a signal or the end of --timeout.
type stoppedError struct{ error }

func stopped(ctx context.Context) error { return stoppedError{context.Cause(ctx)} }

// uploadStatus judges an upload, given why it stopped early, if it did.
func uploadStatus(s *summary, stop error) int {
	_, ended := errors.AsType[stoppedError](stop)
	wrote := !s.DryRun && s.Created+s.Unknown+s.NewClients+s.NewAccounts > 0
	switch {
	case stop != nil && !ended && !wrote && !maxpay.TryLater(stop):
		return statusUsage // the credentials, a scope, the URL or its certificate
	case stop != nil || s.Unknown+s.NotAttempted > 0:
		return statusAgain
	}
	return rowStatus(s)
}

func rowStatus(s *summary) int {
	if s.Conflict+s.Rejected > 0 {
		return statusPerson
	}
	return statusDone
}
