package maxpay

import (
	"fmt"
	"strings"
)

// Record is a stored resource, such as a [*Receivable], an [*Account] or a [*Transfer].
type Record interface {
	recordID() int64
}

// MismatchError is Ensure's answer when the record exists, but differs from the
// one asked for, or was cancelled or failed. Nothing was changed.
type MismatchError struct {
	// Stored is the record, of the type that Ensure returns.
	Stored      Record
	Differences []Difference
}

// Difference is one field on which a stored record disagrees.
type Difference struct {
	// Field has the API's name for it, such as "amount".
	Field          string
	Stored, Wanted string
}

func (d Difference) String() string {
	if d.Wanted == "" && d.Field == statusField {
		return fmt.Sprintf("status is %.80q", d.Stored)
	}
	return fmt.Sprintf("%s is %.80q, not %.80q", d.Field, d.Stored, d.Wanted)
}

func (e *MismatchError) Error() string {
	fields := make([]string, len(e.Differences))
	for i, d := range e.Differences {
		fields[i] = d.String()
	}
	var id int64
	if e.Stored != nil {
		id = e.Stored.recordID()
	}
	return fmt.Sprintf("maxpay: stored record %d is not the one asked for: its %s", id, strings.Join(fields, "; its "))
}

// Is matches [ErrAccountDisabled] if the record is a disabled account.
func (e *MismatchError) Is(target error) bool {
	account, ok := e.Stored.(*Account)
	return ok && target == ErrAccountDisabled && account.Status == AccountDisabled
}

// statusField differs, with nothing wanted, when a record was cancelled or failed.
const statusField = "status"

type differences []Difference

func differ[V comparable](d *differences, field string, stored, wanted V) {
	if stored != wanted {
		*d = append(*d, Difference{field, fmt.Sprint(stored), fmt.Sprint(wanted)})
	}
}

func (d *differences) void(isVoid bool, status string) {
	if isVoid {
		*d = append(*d, Difference{Field: statusField, Stored: status})
	}
}

// isVoid reports whether the record that gave these differences was cancelled or failed.
func isVoid(d []Difference) bool { return len(d) > 0 && d[len(d)-1].Field == statusField }
