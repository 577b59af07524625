package webhook

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// The event types that the API's documentation names. There are others.
// They are plain strings, to fit [maxpay.WebhookParams].
const (
	AccountCreated      = "receivable-account.created"
	AccountActivated    = "receivable-account.activated"
	AccountDisabled     = "receivable-account.disabled"
	AccountOwnerChanged = "receivable-account.owner-changed"
	ReceivableCreated   = "receivable.created"
	BatchCompleted      = "receivable.batch.completed"
	MovementCreated     = "movement.created"

	// The data of these is not documented: read [Event.Data].

	AccountCVUFailed    = "receivable-account.cvu-failed"
	ReceivableUpdated   = "receivable.updated"
	ReceivablePaid      = "receivable.paid"
	ReceivableSettled   = "receivable.settled"
	SettlementCompleted = "settlement.completed"
)

// ErrMalformedEvent is matched by the error for a signed body, or its data, that cannot be read.
var ErrMalformedEvent = errors.New("webhook: the event cannot be read")

// Event is something that happened at Max Pay. It is read from the signed body
// alone: the other headers are not signed.
//
// It survives encoding/json, so a job queue can carry it. Give it a named field
// there: a struct that embeds it inherits [Event.UnmarshalJSON], which fills the event alone.
type Event struct {
	// ID is the same in every delivery of the event.
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	CreatedAt time.Time `json:"createdAt"`
	// Data is the body's "data" member, in the bytes that came. It usually holds
	// the record under its name, as in {"movement": {...}}, so read it with a
	// method such as [Event.Movement] where there is one.
	Data json.RawMessage `json:"data,omitzero"`

	// MayHaveRun is false only when a journal shows that this is the first run for
	// the event. Otherwise an earlier run may have done part of the work or all of
	// it, and then failed or crashed: check before repeating what cannot be undone.
	MayHaveRun bool `json:"mayHaveRun"`
}

// UnmarshalJSON reads an event that was stored. MayHaveRun is true unless the
// JSON says that it is false. It checks no signature: use [Parse] for a delivery.
func (e *Event) UnmarshalJSON(data []byte) error {
	e.MayHaveRun = true
	return json.Unmarshal(data, (*eventFields)(e))
}

// eventFields is an Event without its UnmarshalJSON method.
type eventFields Event

// Parse is [Verify], and then decodes the body. An unknown type is no error.
func Parse(body []byte, signature string, cfg Config) (*Event, error) {
	if err := Verify(body, signature, cfg); err != nil {
		return nil, err
	}
	e := new(Event)
	if err := decode(body, (*eventFields)(e)); err != nil {
		return nil, err
	}
	e.MayHaveRun = true // only a journal can say otherwise, whatever the body does
	if e.ID == "" || e.Type == "" {
		return nil, fmt.Errorf("%w: it has no id or no type", ErrMalformedEvent)
	}
	return e, nil
}

// Account is the data of [AccountCreated], [AccountActivated], [AccountDisabled] and [AccountOwnerChanged].
func (e *Event) Account() (*maxpay.Account, error) {
	var data struct {
		Account maxpay.Account `json:"receivableAccount"`
	}
	err := decodeData(e, &data, AccountCreated, AccountActivated, AccountDisabled, AccountOwnerChanged)
	return found(&data.Account, data.Account.ID != 0, "receivableAccount.id", err)
}

// OwnerChange is an account's owner before and after a change.
type OwnerChange struct {
	Previous maxpay.Owner `json:"previousOwner"`
	New      maxpay.Owner `json:"newOwner"`
}

// OwnerChange is the rest of the data of [AccountOwnerChanged].
func (e *Event) OwnerChange() (*OwnerChange, error) {
	var change OwnerChange
	err := decodeData(e, &change, AccountOwnerChanged)
	return found(&change, change.Previous != maxpay.Owner{} && change.New != maxpay.Owner{}, "previousOwner or no newOwner", err)
}

// Receivable is the data of [ReceivableCreated].
func (e *Event) Receivable() (*maxpay.Receivable, error) {
	var data struct {
		Receivable maxpay.Receivable `json:"receivable"`
	}
	err := decodeData(e, &data, ReceivableCreated)
	return found(&data.Receivable, data.Receivable.ID != 0, "receivable.id", err)
}

// Movement is the data of [MovementCreated].
func (e *Event) Movement() (*maxpay.Movement, error) {
	var data struct {
		Movement maxpay.Movement `json:"movement"`
	}
	err := decodeData(e, &data, MovementCreated)
	return found(&data.Movement, data.Movement.ID != 0, "movement.id", err)
}

// Batch is the data of [BatchCompleted].
func (e *Event) Batch() (*maxpay.Batch, error) {
	var batch maxpay.Batch
	err := decodeData(e, &batch, BatchCompleted)
	return found(&batch, batch.ID != 0, "batchId", err)
}

func decodeData[T any](e *Event, into *T, types ...string) error {
	if !slices.Contains(types, e.Type) {
		return fmt.Errorf("webhook: this data is documented for %q, not for %.80q: test Event.Type first, or read Event.Data", types, e.Type)
	}
	return decode(e.Data, into)
}

// found keeps data of another shape from passing for a record of zeros.
func found[T any](record *T, present bool, name string, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	if !present {
		return nil, fmt.Errorf("%w: its data has no %s", ErrMalformedEvent, name)
	}
	return record, nil
}

// decode quotes no value in its error, which is logged.
func decode[T any](data []byte, into *T) error {
	err := lenient.Unmarshal(data, into)
	if err == nil {
		return nil
	}
	if field, isJSON := wire.ErrorPlace(err); isJSON {
		return fmt.Errorf("%w: it has an unexpected value at %.80q", ErrMalformedEvent, "#"+field)
	}
	return fmt.Errorf("%w: it is missing or is not JSON", ErrMalformedEvent)
}
