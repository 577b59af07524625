package main

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/keyformat"
	"github.com/maxpaygo/maxpay-go/journal"
)

// journalTool is what the journal's subcommands share.
type journalTool struct {
	*app
	path *string // nil without --journal
}

func (a *app) journalCommand() *cobra.Command {
	t := &journalTool{app: a}
	cmd := group(&cobra.Command{
		Use:   "journal",
		Short: "List and settle the operations that a journal holds in doubt",
		Long: `List, settle and prune a journal: this program's own, or that of a program that
uses the Go SDK. An upload keeps no journal.

Name a SQLite journal with --journal, or a PostgreSQL one with the variable
` + envJournalDSN + `, which is not a flag because it may hold a password. With
neither, it is the one in the settings file, or else this user's own.`,
		Example: `  maxpay journal list
  maxpay journal settle KEY --applied-id 123
  maxpay journal prune --older-than-days 400 --journal pagos.db`,
	}, t.listCommand(), t.settleCommand(), t.pruneCommand())
	addJournalFlag(cmd, &t.path)
	cmd.PersistentFlags().Var(journalFlag(&t.path), "file", "the same as --journal")
	return cmd
}

// action runs do on the open journal.
func (t *journalTool) action(do func(context.Context, *journal.Journal, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		t.started = true
		place, err := t.findJournal(t.path)
		if err != nil {
			return err
		}
		j, err := place.openExisting(cmd.Context())
		if err != nil {
			return err
		}
		return cmp.Or(do(cmd.Context(), j, args), j.Close())
	}
}

type doubt struct {
	Key       string    `json:"key"`
	Operation string    `json:"operation"`
	FirstSent time.Time `json:"firstSent"`
	Company   string    `json:"company"`
	BaseURL   string    `json:"baseUrl"`
	// ExternalID is empty if the entry does not show it.
	ExternalID string `json:"externalId,omitzero"`
}

func (t *journalTool) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the operations that may have been applied",
		Long: `List the operations that may have been applied, the first sent first. Those that
are being sent at this moment are among them, and so are the events that a webhook
handler has not finished, under the server "webhook".`,
		Example:           "  maxpay journal list --journal pagos.db\n  maxpay journal list --json",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              t.action(t.list),
	}
	cmd.Flags().BoolVar(&t.json, "json", false, "print one JSON object instead of a table")
	return cmd
}

func (t *journalTool) list(ctx context.Context, j *journal.Journal, _ []string) error {
	entries, err := j.InDoubt(ctx)
	if err != nil {
		return err
	}
	var doubts []doubt
	rows := [][]string{{"KEY", "EXTERNAL ID", "OPERATION", "FIRST SENT", "COMPANY", "SERVER"}}
	for _, e := range entries {
		externalID := externalIDOf(e)
		doubts = append(doubts, doubt{e.Key, e.Operation, e.FirstSent, e.Company, e.BaseURL, externalID})
		rows = append(rows, []string{e.Key, cmp.Or(externalID, "-"), e.Operation, e.FirstSent.Format(time.RFC3339), e.Company, e.BaseURL})
	}
	if t.json {
		t.out.json(map[string][]doubt{"inDoubt": doubts})
		return nil
	}
	t.out.line("%s in doubt.", count(len(entries), "operation"))
	if len(entries) > 0 {
		t.out.table(rows, len(rows[0]))
		t.out.line("Look for each on its server, then record the answer with 'maxpay journal settle'.")
	}
	return nil
}

func (t *journalTool) pruneCommand() *cobra.Command {
	var days int
	cmd := &cobra.Command{
		Use:   "prune --older-than-days N",
		Short: "Delete old entries, except those in doubt",
		Long: `Delete the entries that have not changed for N days, except those in doubt. The
journal no longer guards a deleted operation, so go back further than any job
that could be run again.`,
		Example:           "  maxpay journal prune --older-than-days 400 --journal pagos.db",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: t.action(func(ctx context.Context, j *journal.Journal, _ []string) error {
			deleted, err := j.Prune(ctx, time.Now().AddDate(0, 0, -days))
			t.out.line("%s deleted.", count(int(deleted), "entry"))
			return err
		}),
	}
	addFlag(cmd, "older-than-days", "N", "keep the last N days", within(&days, strconv.Atoi, 1, 36500))
	_ = cmd.MarkFlagRequired("older-than-days") // it fails only for a flag that does not exist
	return cmd
}

// externalIDOf reads an entry's external id from its key, or a PIX intent from its operation.
// It returns "" for a key of the caller's own, or one that was cut short.
func externalIDOf(e idem.Entry) string {
	_, label, _ := strings.Cut(e.Operation, " ")
	if intent, err := strconv.Unquote(label); err == nil {
		return intent
	}

	return keyformat.Read(e.Company, e.Key).ExternalID
}
