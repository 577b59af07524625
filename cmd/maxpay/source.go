package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// source reads a file of sales, by the flags that check and upload share.
type source struct {
	reading erpfile.Options
	rules   bulk.Options
	dueDays *int
}

func (s *source) addFlags(cmd *cobra.Command) {
	addFlag(cmd, "since", "YYYY-MM-DD", "skip the documents issued before this day", setDay(&s.rules.Since))
	addFlag(cmd, "due-days", "N", "make invoices and debit notes with no due date fall due N days after issue", func(text string) error {
		s.dueDays = new(int)
		return within(s.dueDays, strconv.Atoi, 0, 3650)(text)
	})
	addChoice(cmd, "credit-note-parent", "put a credit note that names no invoice under this open one of its account",
		func(rule bulk.ParentRule) { s.rules.CreditNoteParent = rule }, bulk.LatestInvoice, bulk.OldestInvoice)

	addColumnFlag(cmd, &s.reading, erpfile.Fields())
	addReadingFlags(cmd, &s.reading)
	cmd.Flags().BoolVar(&s.reading.ConvertCurrency, "convert-currency", false, "put a row of another currency in pesos, at the row's own rate")
}

// addReadingFlags adds the flags that settle what any kind of file leaves open.
func addReadingFlags(cmd *cobra.Command, reading *erpfile.Options) {
	addChoice(cmd, "decimal", "the amounts' decimal mark, if the file leaves it open",
		func(mark erpfile.DecimalMark) { reading.Decimal = mark }, erpfile.Comma, erpfile.Point)
	addChoice(cmd, "date-order", "whether the day or the month comes first in 04/05/2026",
		func(order erpfile.DateOrder) { reading.DateOrder = order }, erpfile.DayFirst, erpfile.MonthFirst)
	addSheetFlag(cmd, reading)
}

func addSheetFlag(cmd *cobra.Command, reading *erpfile.Options) {
	addFlag(cmd, "sheet", "name", "the sheet of a workbook, or the file in a ZIP", func(name string) error {
		reading.Sheet = name
		return nil
	})
}

func addColumnFlag(cmd *cobra.Command, reading *erpfile.Options, known []erpfile.Field) {
	reading.Columns = map[erpfile.Field]string{}
	set := func(text string) error { return setColumn(reading, known, text) }
	cmd.Flags().Var(parsedFlag{"field=Header", set}, "column", "read a field from this column, or with no header from none (repeatable)")
	fields := xslices.Map(known, func(f erpfile.Field) string { return string(f) + "=" })
	complete(cmd, "column", cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace, fields...)
}

func setColumn(reading *erpfile.Options, known []erpfile.Field, text string) error {
	name, header, ok := strings.Cut(text, "=")
	field := erpfile.Field(strings.TrimSpace(name))
	if !ok || !slices.Contains(known, field) {
		return fmt.Errorf("write field=Header, with one of the fields %s", strings.Join(stringsOf(known), ", "))
	}
	if _, repeated := reading.Columns[field]; repeated {
		return fmt.Errorf("%s has a column already", field)
	}
	reading.Columns[field] = header
	return nil
}

func (s *source) read(ctx context.Context, r *runner) (*erpfile.File, error) {
	r.progress.show(bulk.Progress{Stage: reading})
	var file *erpfile.File
	err := r.input.read(ctx, func(content io.Reader) (err error) {
		file, err = erpfile.Read(content, s.reading)
		if err != nil {
			return err
		}
		return s.checkIssueDates(file)
	})
	if err != nil {
		return nil, err
	}
	for i := range file.Documents {
		if d := &file.Documents[i]; s.dueDays != nil && d.Type.Sign() > 0 && d.DueDate.IsZero() {
			d.DueDate, d.DueDateIsDefault = d.IssueDate.AddDays(*s.dueDays), true
		}
	}
	return file, nil
}

// checkIssueDates refuses a flag that would do nothing, since no row has an issue date.
func (s *source) checkIssueDates(file *erpfile.File) error {
	hasDate := slices.ContainsFunc(file.Documents, func(d bulk.Document) bool { return !d.IssueDate.IsZero() })
	if hasDate || len(file.Documents) == 0 {
		return nil
	}
	const message = "%s needs issue dates, and no row has one that can be read: name their column with --column issueDate=HEADER, or leave the flag out"
	switch {
	case !s.rules.Since.IsZero():
		return fmt.Errorf(message, "--since")
	case s.dueDays != nil:
		return fmt.Errorf(message, "--due-days")
	}
	return nil
}
