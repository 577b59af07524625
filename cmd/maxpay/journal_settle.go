package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/journal"
)

type settler struct {
	*journalTool
	baseURL, company string

	id         int64
	result     string
	notApplied bool
}

func (t *journalTool) settleCommand() *cobra.Command {
	s := &settler{journalTool: t}
	cmd := &cobra.Command{
		Use:   "settle KEY (--applied-id ID | --applied-result JSON | --not-applied)",
		Short: "Record what became of an operation in doubt",
		Long: `Record what became of an operation in doubt, once you have looked on its server.

An applied operation is never sent again. One that was not applied may be, so
first make sure that no process is still sending it: a mistake lets it happen twice.`,
		Example: `  maxpay journal settle KEY --applied-id 123 --journal pagos.db
  maxpay journal settle KEY --applied-result "$(cat reply.json)" --journal pix.db
  maxpay journal settle KEY --not-applied --journal pagos.db`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              t.action(s.settle),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	parseID := func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) }
	addFlag(cmd, "applied-id", "ID", "Max Pay applied it, and this is the record's id", within(&s.id, parseID, 1, math.MaxInt64))
	flags.StringVar(&s.result, "applied-result", "", "the PIX platform applied it, and a repeat is to get this `JSON`")
	flags.BoolVar(&s.notApplied, "not-applied", false, "it was not applied, and may be sent again")
	flags.StringVar(&s.baseURL, "base-url", "", "the entry's server, if several entries have the key")
	flags.StringVar(&s.company, "company", "", "the entry's company, if several entries have the key")
	for _, name := range []string{"applied-result", "base-url", "company"} {
		complete(cmd, name, cobra.ShellCompDirectiveNoFileComp)
	}
	cmd.MarkFlagsOneRequired("applied-id", "applied-result", "not-applied")
	cmd.MarkFlagsMutuallyExclusive("applied-id", "applied-result", "not-applied")
	return cmd
}

func (s *settler) settle(ctx context.Context, j *journal.Journal, args []string) error {
	id, err := s.find(ctx, j, args[0])
	if err != nil {
		return err
	}
	meaning := "applied: it will not be sent again"
	switch {
	case s.notApplied:
		meaning, err = "not applied: it may be sent again", j.SettleNotApplied(ctx, id)
	case s.id > 0:
		err = j.SettleApplied(ctx, id, fmt.Appendf(nil, `{"id":%d}`, s.id))
	case strings.HasPrefix(id.Key, "erp-"):
		// The SDK could not use a result with no id.
		err = errors.New("that is a Max Pay key: give the record's id with --applied-id")
	default:
		err = j.SettleApplied(ctx, id, []byte(s.result))
	}
	if err == nil {
		s.out.line("%s is settled as %s.", id.Key, meaning)
	}
	return err
}

func (s *settler) find(ctx context.Context, j *journal.Journal, key string) (idem.EntryID, error) {
	entries, err := j.InDoubt(ctx)
	if err != nil {
		return idem.EntryID{}, err
	}
	entries = slices.DeleteFunc(entries, func(e idem.Entry) bool {
		return e.Key != key || s.baseURL != "" && e.BaseURL != s.baseURL || s.company != "" && e.Company != s.company
	})
	switch len(entries) {
	case 0:
		return idem.EntryID{}, fmt.Errorf("no such operation is in doubt under the key %q: see 'maxpay journal list'", key)
	case 1:
		return entries[0].EntryID, nil
	}
	return idem.EntryID{}, fmt.Errorf("%d operations in doubt have the key %q: choose one with --base-url or --company", len(entries), key)
}
