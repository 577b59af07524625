package idem

import (
	"context"
	"fmt"
)

// LinkedKey returns the key that e's operation is filed under, if e only points there.
func (e Entry) LinkedKey() (key string, ok bool) {
	return string(e.Result), e.State == Superseded && len(e.Result) > 0
}

// Link files the operation under the key target, whatever key it is sent with, and
// leaves a pointer under that key so that it is not used for anything else. It
// returns the [Request.EntryKey] to use. An empty target only checks the pointer.
func (s *Sender) Link(ctx context.Context, key, target string) (entryKey string, err error) {
	if key == target || !s.HasJournal() {
		return key, nil
	}
	e, err := s.Recall(ctx, key)
	if err != nil {
		return "", err
	}
	linked, isLink := e.LinkedKey()
	switch {
	case isLink && linked == target:
		return target, nil
	case isLink:
		if err := s.checkUnused(ctx, key, linked); err != nil {
			return "", err
		}
	case e.State == Done || e.State == InDoubt || target == "":
		return key, nil
	}

	e.State, e.Result, e.Updated = Superseded, []byte(target), s.cfg.Now()
	if target == "" {
		e.State = Refused
	}
	swapped, err := s.journal.Swap(ctx, e)
	if err == nil && !swapped {
		return s.Link(ctx, key, target)
	}
	return target, err
}

// checkUnused fails if the operation that key pointed to was or may have been applied.
func (s *Sender) checkUnused(ctx context.Context, key, linked string) error {
	e, err := s.Recall(ctx, linked)
	switch e.State {
	case Done:
		return fmt.Errorf("key %q: %w", key, ErrBodyChanged)
	case InDoubt:
		return &OutcomeUnknownError{Key: key, Err: ErrBodyChanged}
	}
	return err
}
