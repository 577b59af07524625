package maxpay

import (
	"context"
	"fmt"
	"net/http"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/rest"
)

var toDisabled = rest.Transition[Receivable]{
	Method: http.MethodDelete, Status: (*Receivable).statusText, Ends: []string{string(ReceivableDisabled)},
}

// Annul disables a receivable and its notes, with DELETE /receivables/{id}, and reads
// each back. It returns the ids of those that it disabled, with an error too.
//
// The notes go first, so that none is left reducing a debt that is gone. Wherever a call
// stops, another finishes the work. If the receivable or one of its notes is PAID or SETTLED,
// nothing is written, and the error is a [*ReceivableClosedError].
func (s *ReceivableService) Annul(ctx context.Context, id int64, opts ...CallOption) (disabled []int64, err error) {
	parent, err := s.readToAnnul(ctx, id, opts)
	if err != nil {
		return nil, err
	}
	notes, err := s.notesOf(ctx, parent)
	if err != nil {
		return nil, err
	}
	disabled, err = s.disableAll(ctx, append(notes, parent), id, opts)
	if err != nil || parent.isDisabled() {
		return disabled, err
	}

	// The server took new notes until the parent was disabled.
	notes, err = s.notesOf(ctx, parent)
	if err != nil {
		return disabled, fmt.Errorf("%w: receivable %d is disabled, but its notes could not be listed again: %w", ErrOutcomeUnknown, id, err)
	}
	late, err := s.disableAll(ctx, notes, id, opts)
	return append(disabled, late...), err
}

// AnnulListed is [ReceivableService.Annul] for a caller that has listed the notes already,
// perhaps to have them approved. It disables the receivable and those notes, and looks for no others.
func (s *ReceivableService) AnnulListed(ctx context.Context, id int64, noteIDs []int64, opts ...CallOption) (disabled []int64, err error) {
	parent, err := s.readToAnnul(ctx, id, opts)
	if err != nil {
		return nil, err
	}
	var notes []*Receivable
	for _, noteID := range noteIDs {
		note, err := s.Get(ctx, noteID)
		if err != nil {
			return nil, err
		}
		if note.ParentID != id {
			return nil, check.Invalid("noteIDs", fmt.Sprintf("has %d, which is not a note of receivable %d", noteID, id))
		}
		notes = append(notes, note)
	}
	return s.disableAll(ctx, append(notes, parent), id, opts)
}

// readToAnnul checks the options first, as the notes are written before they are used.
func (s *ReceivableService) readToAnnul(ctx context.Context, id int64, opts []CallOption) (*Receivable, error) {
	if err := rest.CheckChangeOptions(opts); err != nil {
		return nil, err
	}
	return s.Get(ctx, id)
}

// notesOf leaves out a debit note that names parent, which is a debt of its own.
func (s *ReceivableService) notesOf(ctx context.Context, parent *Receivable) ([]*Receivable, error) {
	if parent.Type.Sign() < 0 {
		return nil, nil
	}
	var notes []*Receivable
	for r, err := range s.List(ctx, ReceivableFilter{AccountID: parent.AccountID, ParentID: parent.ID}) {
		if err != nil {
			return nil, err
		}
		if r.Type.Sign() <= 0 {
			notes = append(notes, r)
		}
	}
	return notes, nil
}

// disableAll disables records that have just been read, in order, unless one of them is closed.
// A caller's key names one request, so only the record with parentID gets opts.
func (s *ReceivableService) disableAll(ctx context.Context, records []*Receivable, parentID int64, opts []CallOption) (disabled []int64, err error) {
	var standing []*Receivable
	for _, r := range records {
		if r.isDisabled() {
			continue
		}
		if err := r.checkOpen(); err != nil {
			return nil, err
		}
		standing = append(standing, r)
	}
	for _, r := range standing {
		var own []CallOption
		if r.ID == parentID {
			own = opts
		}
		if _, err := s.res.WriteStatus(ctx, r.ID, toDisabled, own); err != nil {
			return disabled, err
		}
		disabled = append(disabled, r.ID)
	}
	return disabled, nil
}
