package bulk

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/google/uuid"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/samedoc"
)

// The plan has looked for what is created here, so each create is one request unless it fails.

type createFunc[P, T any] func(context.Context, P, ...maxpay.CallOption) (*T, error)

// createOnce makes one call of create.
func createOnce[P, T any](ctx context.Context, s *session, create createFunc[P, T], params P, opts ...maxpay.CallOption) (*T, error) {
	return write(ctx, s, func(ctx context.Context) (*T, error) { return create(ctx, params, opts...) })
}

// createGuarded creates something that the server keeps unique by a business key. The server may
// replay a failure under the usual idempotency key for a day, so after one it tries a random key.
func createGuarded[P, T any](ctx context.Context, s *session, create createFunc[P, T], params P, noteWrite func(error)) (*T, error) {
	created, err := createOnce(ctx, s, create, params)
	noteWrite(err)
	if !mayBeReplayed(err) {
		return created, err
	}
	created, secondErr := createOnce(ctx, s, create, params, randomKey())
	if isAnswer(secondErr) { // a row's failure counts once
		noteWrite(secondErr)
	}
	if secondErr != nil && !isTaken(secondErr) && errors.Is(err, maxpay.ErrOutcomeUnknown) {
		return nil, err // the first request may still be applied
	}
	return created, secondErr
}

func randomKey() maxpay.CallOption { return maxpay.WithIdempotencyKey(uuid.NewString()) }

func mayBeReplayed(err error) bool {
	return isA[*maxpay.APIError](err) && !isTaken(err) && !isDenied(err) && !isFromProxy(err) && !hasStatus(err, http.StatusTooManyRequests)
}

// isTaken reports whether err says that a business key or an idempotency key is in use.
func isTaken(err error) bool {
	return isA[*maxpay.DuplicatedLegalNumberError](err) || isA[*maxpay.AccountExistsError](err) || isA[*maxpay.IdempotencyKeyReuseError](err)
}

func (s *session) createClient(ctx context.Context, p maxpay.ClientParams) (*maxpay.ClientRecord, error) {
	// Only the account that follows shows that writes work. Else new clients would hide that no account can be made.
	noteFailure := func(err error) {
		if err != nil {
			s.noteWrite(err)
		}
	}
	client, err := createGuarded(ctx, s, s.client.Clients.Create, p, noteFailure)
	if isTaken(err) {
		client, _, err = s.client.Clients.Ensure(ctx, p)
	}
	return client, err
}

func (s *session) createAccount(ctx context.Context, clientID int64) (*maxpay.Account, error) {
	p := maxpay.AccountParams{ClientID: clientID}
	account, err := createGuarded(ctx, s, s.client.Accounts.Create, p, s.noteWrite)
	if isTaken(err) {
		account, _, err = s.client.Accounts.Ensure(ctx, p)
	}
	return account, err
}

// createReceivable stores d, which p describes, or returns the record that is in its way.
func (s *session) createReceivable(ctx context.Context, d *Document, p maxpay.ReceivableParams) (r *maxpay.Receivable, created bool, err error) {
	receivables := s.client.Receivables
	r, err = createGuarded(ctx, s, receivables.Create, p, s.noteWrite)

	if reuse, ok := errors.AsType[*maxpay.IdempotencyKeyReuseError](err); ok {
		r, created, err = s.findHolder(ctx, p, reuse.ExistingResourceID)
		if err != nil || isSameDocument(d, r) {
			return r, created, err
		}
		r, err = createOnce(ctx, s, receivables.Create, p, randomKey())
		s.noteWrite(err)
	}
	if duplicated, ok := errors.AsType[*maxpay.DuplicatedLegalNumberError](err); ok {
		return s.findHolder(ctx, p, duplicated.ExistingResourceID)
	}
	return r, err == nil, err
}

// isSameDocument reports whether the record that was made under d's idempotency key is d.
// Two documents with one external id have one key.
func isSameDocument(d *Document, holder *maxpay.Receivable) bool {
	stored := newRecord(holder).identity()
	stored.ExternalID = d.ExternalID // the key shows it, even where the server drops it
	return samedoc.Compare(d.identity(nil), stored, true) >= samedoc.UnclearSeries
}

// findHolder returns the record behind a 409. The server may not have given its id.
func (s *session) findHolder(ctx context.Context, p maxpay.ReceivableParams, id int64) (r *maxpay.Receivable, created bool, err error) {
	if id > 0 {
		r, err = s.client.Receivables.Get(ctx, id)
		if err != nil {
			return nil, false, fmt.Errorf("%w: reading receivable %d: %w", maxpay.ErrOutcomeUnknown, id, err)
		}
		return r, false, nil
	}
	r, created, err = s.client.Receivables.Ensure(ctx, p)
	if mismatch, ok := errors.AsType[*maxpay.MismatchError](err); ok {
		if stored, ok := mismatch.Stored.(*maxpay.Receivable); ok {
			return stored, false, nil
		}
	}
	s.noteWrite(err)
	if err != nil && !errors.Is(err, maxpay.ErrOutcomeUnknown) {
		err = fmt.Errorf("%w: %w", maxpay.ErrOutcomeUnknown, err) // the holder may be this row's own
	}
	return r, created, err
}
