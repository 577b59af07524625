package maxpay

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// UpdateError says that the server accepted an update, and the record is not as
// it should be. Stored shows what did change.
type UpdateError struct {
	// Stored is the record after the update, of the type that the method returns.
	Stored Record
	// NotApplied has the fields that were to change, and do not show the new value.
	NotApplied []Difference
	// Lost has the fields that were to keep their value, which is in Wanted.
	Lost []Difference
}

// Error gives no values: a webhook's URL may hold a secret.
func (e *UpdateError) Error() string {
	var faults []string
	if len(e.NotApplied) > 0 {
		faults = append(faults, "did not apply "+fieldNames(e.NotApplied))
	}
	if len(e.Lost) > 0 {
		faults = append(faults, "did not keep "+fieldNames(e.Lost))
	}
	var id int64
	if e.Stored != nil {
		id = e.Stored.recordID()
	}
	return fmt.Sprintf("maxpay: the server accepted the update of record %d, but %s", id, strings.Join(faults, ", and "))
}

func fieldNames(differences []Difference) string {
	names := make([]string, len(differences))
	for i, d := range differences {
		names[i] = d.Field
	}
	return strings.Join(names, ", ")
}

// form describes the body of a resource's update.
type form struct {
	// names are the create's members, in its order. The record has the same JSON names.
	names []string
	// clearable are the names that [WithCleared] takes.
	clearable []string
	// resolved are the names that the server fills in when an edit empties them.
	resolved []string
	// changesOnly is for a body that is documented as holding only what changes.
	changesOnly bool
}

// edit is one change to a record. The API does not say whether an update replaces
// the record, merges into it or is ignored. So an edit sends the whole record, with
// null for what it clears, and believes only what it reads back.
type edit[T any, P record[T]] struct {
	form
	// change sets the fields that were asked for. It is also tried on an empty record.
	change func(*T) error
	// members is needed only if the record's JSON names are not the form's.
	members func(*T) (members, error)

	cleared []string
}

// edit reads a record, and applies e to it with a PUT.
func (col *collection[T, P]) edit(ctx context.Context, id int64, e edit[T, P], opts []CallOption) (*T, error) {
	opts, err := e.prepare(opts)
	if err != nil {
		return nil, err
	}
	read := func() (*T, error) { return col.get(ctx, id, nil) }
	send := func(body []byte) (*write, error) {
		w, _, err := col.act(ctx, http.MethodPut, id, "", body, opts)
		return w, err
	}
	stored, err := read()
	if err != nil {
		return nil, err
	}
	return e.apply(stored, send, read)
}

// prepare refuses what can be refused before any request. It takes the names
// to clear out of opts, and returns the options for the write.
func (e *edit[T, P]) prepare(opts []CallOption) ([]CallOption, error) {
	e.cleared = applyOptions(opts).cleared
	opts = append(slices.Clip(opts), func(o *callOptions) { o.cleared = nil })
	if _, err := newChange(http.MethodPut, "", nil, opts); err != nil {
		return nil, err
	}
	asked, err := e.membersAfterChange(*new(T))
	if err != nil {
		return nil, err
	}
	for _, name := range e.names {
		if asked[name] != nil && blank(asked.text(name)) && !slices.Contains(e.clearable, name) {
			return nil, &ValidationError{name, "must not be only spaces"}
		}
	}
	for _, name := range e.cleared {
		if !slices.Contains(e.clearable, name) {
			return nil, &ValidationError{name, fmt.Sprintf("cannot be cleared: the fields that can are %q", e.clearable)}
		}
		if asked[name] != nil {
			return nil, &ValidationError{name, "cannot be both set and cleared"}
		}
	}
	return opts, nil
}

// apply sends stored with the change made, unless it changes nothing, and checks the result.
func (e *edit[T, P]) apply(stored *T, send func(body []byte) (*write, error), read func() (*T, error)) (*T, error) {
	before, err := e.membersOf(stored)
	if err != nil {
		return nil, err
	}
	wanted, err := e.membersAfterChange(*stored)
	if err != nil {
		return nil, err
	}
	for _, name := range e.cleared {
		delete(wanted, name)
	}
	changed := slices.DeleteFunc(slices.Clone(e.names), func(name string) bool { return before.same(wanted, name) })
	if len(changed) == 0 {
		return stored, nil
	}

	body, err := e.body(wanted, changed)
	if err != nil {
		return nil, err
	}
	w, sendErr := send(body)
	if sendErr != nil && !errors.Is(sendErr, ErrOutcomeUnknown) {
		return nil, sendErr
	}

	updated, err := read()
	if err != nil && sendErr != nil {
		return nil, sendErr
	}
	if err != nil {
		return nil, unconfirmed(w, fmt.Errorf("the update was accepted, but the record could not be read back: %w", err))
	}
	after, err := e.membersOf(updated)
	if err != nil {
		return nil, unconfirmed(w, err)
	}
	notApplied, lost := e.compare(after, wanted, changed)
	if sendErr != nil && len(notApplied) > 0 {
		return nil, sendErr // an attempt that went unanswered may still land
	}
	if len(notApplied) > 0 || len(lost) > 0 {
		return nil, &UpdateError{Stored: P(updated), NotApplied: notApplied, Lost: lost}
	}
	return updated, nil
}

func (e *edit[T, P]) membersAfterChange(record T) (members, error) {
	if err := e.change(&record); err != nil {
		return nil, err
	}
	return e.membersOf(&record)
}

func (e *edit[T, P]) membersOf(record *T) (members, error) {
	if e.members != nil {
		return e.members(record)
	}
	return membersOf(record)
}

func (f *form) body(wanted members, changed []string) ([]byte, error) {
	b := newBody()
	for _, name := range f.names {
		isChanged := slices.Contains(changed, name)
		switch {
		case f.changesOnly && !isChanged:
		case wanted[name] != nil:
			b.member(name)
			b.buf = append(b.buf, wanted[name]...)
		case isChanged: // a server that merges would keep a member that is left out
			b.member(name)
			b.buf = append(b.buf, "null"...)
		}
	}
	return b.end()
}

// compare lets the server fill in a field that was empty and that the edit left alone.
func (f *form) compare(after, wanted members, changed []string) (notApplied, lost []Difference) {
	for _, name := range f.names {
		leftToServer := wanted[name] == nil && slices.Contains(f.resolved, name)
		if leftToServer || after.same(wanted, name) {
			continue
		}
		difference := Difference{Field: name, Stored: after.text(name), Wanted: wanted.text(name)}
		if slices.Contains(changed, name) {
			notApplied = append(notApplied, difference)
		} else if wanted[name] != nil {
			lost = append(lost, difference)
		}
	}
	return notApplied, lost
}

// setIfGiven leaves a field alone if the new value is empty.
func setIfGiven[V comparable](field *V, value V) {
	var empty V
	if value != empty {
		*field = value
	}
}
