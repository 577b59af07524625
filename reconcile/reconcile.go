// Package reconcile decides which invoices each deposit pays, marks them paid on
// Max Pay, and shows who owes what. It applies only what the evidence shows, and
// hands the rest to a person with suggestions.
//
// A [Reconciler] keeps its decisions in the journal's database, and stores each
// before it tells the server. Any call may be repeated, killed, or made beside
// another in any process: the next run finishes what was left.
//
// [Match] and [Suggest] are the matching by amount alone, with no server or database.
package reconcile

import (
	"context"
	"errors"
	"fmt"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// Config configures a [Reconciler]. Client and Journal are required.
type Config struct {
	Client *maxpay.Client
	// Journal holds the books. All that reconcile one company must share it.
	Journal *sqljournal.Journal
	// Since leaves out the deposits made before that day in Argentina, unless the
	// books or a person's choice have them. It is for a company that reconciled by
	// other means until then. A run that is not dry stores it in the books, and
	// the zero value means the day that they hold, if any. Another day is [ErrSinceDiffers].
	Since maxpay.Date
}

// Reconciler reconciles one company. It is safe for concurrent use.
type Reconciler struct {
	client *maxpay.Client
	books  *sqljournal.Books
	// givenSince is [Config.Since]. A job has the day in force.
	givenSince maxpay.Date
}

// New returns a reconciler. It makes no request.
func New(cfg Config) (*Reconciler, error) {
	if cfg.Client == nil {
		return nil, errors.New("reconcile: Config.Client is required")
	}
	if cfg.Journal == nil {
		return nil, errors.New("reconcile: Config.Journal is required: open one with journal.Open, journal.OpenPostgres or sqljournal.Open")
	}
	books := cfg.Journal.Books(cfg.Client.BaseURL(), cfg.Client.Company())
	return &Reconciler{client: cfg.Client, books: books, givenSince: cfg.Since}, nil
}

// Options are the settings of one run. The zero value is an ordinary run.
type Options struct {
	// DryRun makes the plan, and changes neither the books nor the server.
	DryRun bool
	// ChangeSince lets [Config.Since] replace the day that the books have.
	ChangeSince bool
	// Choices are a person's decisions, taken in order before any rule. One that
	// cannot be followed is a [Problem], and no rule touches its deposit in this run.
	Choices []Choice
	// Certificates are withholdings that may explain short deposits. Those that
	// explain none are not kept, so give them again to the next run.
	Certificates []Certificate
	// Progress is called as accounts are done, by one goroutine at a time.
	Progress func(Progress)
}

// Progress says how many of a run's accounts have passed a stage.
type Progress struct {
	Stage       Stage
	Done, Total int
}

// Stage is a part of a run.
type Stage string

// A run reads every account, and then plans and applies each.
const (
	StageReading  Stage = "reading"
	StageApplying Stage = "applying"
)

// Entries returns up to limit entries of the books that come after a cursor, oldest
// first. Start with 0, and go on with the [Entry.Cursor] of the last one handled.
// No entry is ever added before a cursor that has been returned. It makes no request.
func (r *Reconciler) Entries(ctx context.Context, after int64, limit int) ([]Entry, error) {
	if limit <= 0 {
		return nil, fmt.Errorf("reconcile: the limit is %d, and must be above zero", limit)
	}
	stored, err := r.books.EntriesAfter(ctx, after, int64(limit))
	if err != nil {
		return nil, err
	}
	return decodeEntries(stored)
}
