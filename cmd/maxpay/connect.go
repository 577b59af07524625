package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// connect gives the runner its client, and its journal if the job keeps one. It makes no request to Max Pay.
func (r *runner) connect(ctx context.Context) error {
	cfg, err := r.clientConfig()
	if err != nil {
		return err
	}
	cfg.OnAttempt = func(maxpay.Attempt) { r.contacted.Store(true) }
	r.client, err = newClient(cfg) // before the journal, so that bad settings create none
	if err != nil || !r.job.journaled {
		return err
	}
	if err := r.openJournal(ctx); err != nil {
		return err
	}
	cfg.Journal = r.journal
	r.client, err = newClient(cfg)
	return err
}

func (r *runner) clientConfig() (maxpay.Config, error) {
	if !r.demo {
		return r.connection()
	}
	r.fake = newDemoServer()
	r.onClose(r.fake.Close)
	return r.fake.Config(), nil
}

func (r *runner) openJournal(ctx context.Context) error {
	place, err := r.placeOfJournal()
	if err != nil {
		return err
	}
	r.journal, err = place.open(ctx)
	if err != nil {
		return err
	}
	r.onClose(func() { _ = r.journal.Close() }) // every entry was committed as it was written
	return nil
}

func (r *runner) placeOfJournal() (journalPlace, error) {
	if !r.demo {
		return r.findJournal(r.journalPath)
	}
	folder, err := os.MkdirTemp("", "maxpay-demo-")
	if err != nil {
		return journalPlace{}, err
	}
	r.onClose(func() { _ = os.RemoveAll(folder) })
	return journalPlace{path: filepath.Join(folder, "journal.db")}, nil
}

func (r *runner) onClose(release func()) { r.releases = append(r.releases, release) }

func (r *runner) close() {
	for _, release := range slices.Backward(r.releases) {
		release()
	}
}
