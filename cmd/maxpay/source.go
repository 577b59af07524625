package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
)

// source is the file that check and upload read, and the flags that they share.
type source struct {
	name    string
	content io.Reader

	reading erpfile.Options
	rules   bulk.Options
	dueDays int // negative when not given
}

func newSource(cmd *cobra.Command) *source {
	s := &source{dueDays: -1, reading: erpfile.Options{Columns: map[erpfile.Field]string{}}}
	cmd.Flags().SortFlags = false
	addFlag(cmd, "since", "YYYY-MM-DD", "skip the documents issued before this day", func(text string) (err error) {
		if s.rules.Since, err = maxpay.ParseDate(text); err != nil {
			return errors.New("write a day of the calendar, as in 2026-05-31")
		}
		return nil
	})
	addFlag(cmd, "due-days", "N", "make invoices and debit notes with no due date fall due N days after issue",
		within(&s.dueDays, strconv.Atoi, 0, 3650))
	addChoice(cmd, "credit-note-parent", "put a credit note that names no invoice under this open one of its account",
		func(rule bulk.ParentRule) { s.rules.CreditNoteParent = rule }, bulk.LatestInvoice, bulk.OldestInvoice)

	cmd.Flags().Var(parsedFlag{"field=Header", s.setColumn}, "column", "read a field from this column, or with no header from none (repeatable)")
	fields := stringsOf(erpfile.Fields())
	for i := range fields {
		fields[i] += "="
	}
	complete(cmd, "column", cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace, fields...)

	addChoice(cmd, "decimal", "the amounts' decimal mark, if the file leaves it open",
		func(mark erpfile.DecimalMark) { s.reading.Decimal = mark }, erpfile.Comma, erpfile.Point)
	addChoice(cmd, "date-order", "whether the day or the month comes first in 04/05/2026",
		func(order erpfile.DateOrder) { s.reading.DateOrder = order }, erpfile.DayFirst, erpfile.MonthFirst)
	addFlag(cmd, "sheet", "name", "the sheet of a workbook, or the file in a ZIP", func(name string) error {
		s.reading.Sheet = name
		return nil
	})
	return s
}

func (s *source) setColumn(text string) error {
	name, header, ok := strings.Cut(text, "=")
	field := erpfile.Field(strings.TrimSpace(name))
	if !ok || !slices.Contains(erpfile.Fields(), field) {
		return fmt.Errorf("write field=Header, with one of the fields %s", strings.Join(stringsOf(erpfile.Fields()), ", "))
	}
	if _, repeated := s.reading.Columns[field]; repeated {
		return fmt.Errorf("%s has a column already", field)
	}
	s.reading.Columns[field] = header
	return nil
}

func oneFile(_ *cobra.Command, args []string) error {
	switch len(args) {
	case 0:
		return errors.New("name the FILE to read, or - for standard input")
	case 1:
		return nil
	}
	return fmt.Errorf("name one FILE, not %d: put a name that has spaces between quotes", len(args))
}

// choose takes the FILE argument.
func (s *source) choose(arg string, stdin io.Reader) {
	if s.name = arg; arg == "-" {
		s.name, s.content = "standard input", stdin
	}
}

// is reports whether the source is that very file, under any name.
func (s *source) is(other fs.FileInfo) bool {
	var info fs.FileInfo
	if f, ok := s.content.(*os.File); ok {
		info, _ = f.Stat()
	} else if s.content == nil {
		info, _ = os.Stat(s.name)
	}
	return os.SameFile(info, other)
}

// read gives up when the context ends, since a pipe may never end.
func (s *source) read(ctx context.Context) (*erpfile.File, error) {
	var file *erpfile.File
	done := make(chan error, 1)
	go func() {
		var err error
		if s.content != nil {
			file, err = erpfile.Read(s.content, s.reading)
		} else {
			file, err = erpfile.Open(s.name, s.reading)
		}
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, fmt.Errorf("%w while reading %s; nothing was sent", stopped(ctx), s.name)
	case err := <-done:
		if err != nil {
			return nil, fmt.Errorf("%s: %s", s.name, withFlags(withoutPath(err).Error()))
		}
	}
	s.fillDueDates(file.Documents)
	fixes := flagFixes{}
	for i := range file.Documents {
		doc := &file.Documents[i]
		doc.Reject = fixes.translate(doc.Reject)
	}
	return file, nil
}

func (s *source) fillDueDates(docs []bulk.Document) {
	if s.dueDays < 0 {
		return
	}
	for i := range docs {
		if d := &docs[i]; d.Type.Sign() > 0 && d.DueDate.IsZero() {
			d.DueDate = d.IssueDate.AddDays(s.dueDays)
		}
	}
}

// withoutPath is for a message that names the file already.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
