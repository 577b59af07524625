package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// Form describes the body of a resource's update.
type Form struct {
	// Names are the create's members, in its order. The record has the same JSON names.
	Names []string
	// Clearable are the names that a caller may empty.
	Clearable []string
	// Resolved are the names that the server fills in when an edit empties them.
	Resolved []string
	// ChangesOnly is for a body that is documented as holding only what changes.
	ChangesOnly bool
}

// Edit is one change to a record. The API does not say whether an update replaces
// the record, merges into it or is ignored. So an edit sends the whole record, with
// null for what it clears, and believes only what it reads back.
type Edit[T any] struct {
	Form
	// Change sets the fields that were asked for. It is also tried on an empty record.
	Change func(*T) error
	// Allow may refuse, for the record's state, to change the members named. It may be nil.
	Allow func(stored *T, changed []string) error
	// Members is needed only if the record's JSON names are not the form's.
	Members func(*T) (wire.Members, error)

	cleared []string
}

// Edit reads a record, and applies e to it with a PUT.
func (r *Resource[T]) Edit(ctx context.Context, id int64, e Edit[T], opts []Option) (_ *T, err error) {
	ctx, call := r.StartCall(ctx, "PUT "+r.Path+"/{id}")
	defer call.End(&err)
	opts, err = e.Prepare(opts)
	if err != nil {
		return nil, err
	}
	done, err := r.awaitTurn(ctx, id)
	if err != nil {
		return nil, err
	}
	defer done()
	read := func() (*T, error) { return r.Get(ctx, id, nil) }
	send := func(body []byte) (Write, error) {
		w, _, err := r.Act(ctx, http.MethodPut, id, "", body, opts)
		return w, err
	}
	stored, err := read()
	if err != nil {
		return nil, err
	}
	if r.Editing != nil {
		edited := *stored
		if err := e.Change(&edited); err != nil {
			return nil, err
		}
		r.Editing(&edited)
	}
	return r.Apply(e, stored, send, read)
}

// awaitTurn keeps one client's edits of a record apart. Each sends the whole record, and would undo the other.
func (r *Resource[T]) awaitTurn(ctx context.Context, id int64) (done func(), err error) {
	ours := make(chan struct{})
	for {
		other, busy := r.turns.LoadOrStore(id, ours)
		if !busy {
			break
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return func() {
		r.turns.Delete(id)
		close(ours)
	}, nil
}

// CheckChangeOptions refuses the options that a write on one record would refuse.
func CheckChangeOptions(opts []Option) error {
	_, err := NewChange(http.MethodPut, "", nil, opts)
	return err
}

// Prepare refuses what can be refused before any request. It takes the names
// to clear out of opts, and returns the options for the write.
func (e *Edit[T]) Prepare(opts []Option) ([]Option, error) {
	e.cleared = applyOptions(opts).Cleared
	opts = append(slices.Clip(opts), func(o *Options) { o.Cleared = nil })
	if err := CheckChangeOptions(opts); err != nil {
		return nil, err
	}
	asked, err := e.membersAfterChange(*new(T))
	if err != nil {
		return nil, err
	}
	for _, name := range e.Names {
		if asked[name] != nil && check.IsBlank(asked.Text(name)) && !slices.Contains(e.Clearable, name) {
			return nil, check.Invalid(name, "must not be only spaces")
		}
	}
	for _, name := range e.cleared {
		if !slices.Contains(e.Clearable, name) {
			return nil, check.Invalid(name, fmt.Sprintf("cannot be cleared: the fields that can are %q", e.Clearable))
		}
		if asked[name] != nil {
			return nil, check.Invalid(name, "cannot be both set and cleared")
		}
	}
	return opts, nil
}

// Apply sends stored with the change made, unless it changes nothing, and checks the result.
func (r *Resource[T]) Apply(e Edit[T], stored *T, send func(body []byte) (Write, error), read func() (*T, error)) (*T, error) {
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
	changed := slices.DeleteFunc(slices.Clone(e.Names), func(name string) bool { return before.Same(wanted, name) })
	if len(changed) == 0 {
		return stored, nil
	}
	if e.Allow != nil {
		if err := e.Allow(stored, changed); err != nil {
			return nil, err
		}
	}

	body, err := e.body(wanted, changed)
	if err != nil {
		return nil, err
	}
	w, sendErr := send(body)
	return r.confirm(w, sendErr, read, func(updated *T) (notApplied, lost []diff.Difference, err error) {
		after, err := e.membersOf(updated)
		notApplied, lost = e.compare(after, wanted, changed)
		return notApplied, lost, err
	})
}

// confirm reads a record back after w, which ended with sendErr, and believes only what compare finds in it.
func (r *Resource[T]) confirm(w Write, sendErr error, read func() (*T, error), compare func(*T) (notApplied, lost []diff.Difference, err error)) (*T, error) {
	if sendErr != nil && !errors.Is(sendErr, idem.ErrOutcomeUnknown) {
		return nil, sendErr
	}

	updated, err := read()
	if err != nil && sendErr != nil {
		return nil, sendErr
	}
	if err != nil {
		return nil, w.Unknown(fmt.Errorf("the update was accepted, but the record could not be read back: %w", err))
	}
	notApplied, lost, err := compare(updated)
	if err != nil {
		return nil, w.Unknown(err)
	}
	if sendErr != nil && len(notApplied) > 0 {
		return nil, sendErr // an attempt that went unanswered may still land
	}
	if len(notApplied) > 0 || len(lost) > 0 {
		return nil, r.UpdateError(updated, notApplied, lost)
	}
	return updated, nil
}

func (e *Edit[T]) membersAfterChange(record T) (wire.Members, error) {
	if err := e.Change(&record); err != nil {
		return nil, err
	}
	return e.membersOf(&record)
}

func (e *Edit[T]) membersOf(record *T) (wire.Members, error) {
	if e.Members != nil {
		return e.Members(record)
	}
	return wire.MembersOf(record)
}

func (f *Form) body(wanted wire.Members, changed []string) ([]byte, error) {
	var b wire.Body
	for _, name := range f.Names {
		isChanged := slices.Contains(changed, name)
		switch {
		case f.ChangesOnly && !isChanged:
		case wanted[name] != nil:
			b.Raw(name, string(wanted[name]))
		case isChanged: // a server that merges would keep a member that is left out
			b.Raw(name, "null")
		}
	}
	return b.Bytes()
}

// compare lets the server fill in a field that was empty and that the edit left alone.
func (f *Form) compare(after, wanted wire.Members, changed []string) (notApplied, lost []diff.Difference) {
	for _, name := range f.Names {
		leftToServer := wanted[name] == nil && slices.Contains(f.Resolved, name)
		if leftToServer || after.Same(wanted, name) {
			continue
		}
		difference := diff.Difference{Field: name, Stored: after.Text(name), Wanted: wanted.Text(name)}
		if slices.Contains(changed, name) {
			notApplied = append(notApplied, difference)
		} else if wanted[name] != nil {
			lost = append(lost, difference)
		}
	}
	return notApplied, lost
}

// Transition is a write that changes a record's status.
type Transition[T any] struct {
	Method, Suffix string
	Body           []byte
	Status         func(*T) string
	// Ends are the status that is asked for, and then any that follow from it.
	Ends []string
	// Allow may refuse the record's present state. Only Move uses it.
	Allow func(*T) error
}

// Move reads a record and, unless its status is one of t.Ends, writes t.
func (r *Resource[T]) Move(ctx context.Context, id int64, t Transition[T], opts []Option) (_ *T, err error) {
	ctx, call := r.StartCall(ctx, t.Method+" "+r.Path+"/{id}"+t.Suffix)
	defer call.End(&err)
	if err := CheckChangeOptions(opts); err != nil {
		return nil, err
	}
	stored, err := r.Get(ctx, id, nil)
	if err != nil {
		return nil, err
	}
	if slices.Contains(t.Ends, t.Status(stored)) {
		return stored, nil
	}
	if err := t.Allow(stored); err != nil {
		return nil, err
	}
	return r.WriteStatus(ctx, id, t, opts)
}

// WriteStatus writes t, and reads the record back.
func (r *Resource[T]) WriteStatus(ctx context.Context, id int64, t Transition[T], opts []Option) (*T, error) {
	w, _, sendErr := r.Act(ctx, t.Method, id, t.Suffix, t.Body, opts)
	read := func() (*T, error) { return r.Get(ctx, id, nil) }
	return r.confirm(w, sendErr, read, func(updated *T) (notApplied, lost []diff.Difference, err error) {
		if slices.Contains(t.Ends, t.Status(updated)) {
			return nil, nil, nil
		}
		return diff.Field("status", t.Status(updated), t.Ends[0]), nil, nil
	})
}

// SetIfGiven leaves a field alone if the new value is empty.
func SetIfGiven[V comparable](field *V, value V) {
	var empty V
	if value != empty {
		*field = value
	}
}
