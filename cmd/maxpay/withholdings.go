package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/maxpaygo/maxpay-go/erpfile"
)

// withholdingsSource reads the file of --withholdings, if there is one.
type withholdingsSource struct {
	fileFlag
	reading erpfile.Options
}

func (w *withholdingsSource) addFlags(cmd *cobra.Command) {
	w.add(cmd, "withholdings", "read withholding certificates from this file, such as ARCA's Mis Retenciones")
	w.reading.Columns = map[erpfile.Field]string{}
	addFlag(cmd, "column", "field=Header", "the withholdings' column for taxId, date, number, amount or operation (repeatable)", func(text string) error {
		field, header, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("write field=Header")
		}
		w.reading.Columns[erpfile.Field(strings.TrimSpace(field))] = header
		return nil
	})
	addReadingFlags(cmd, &w.reading)
	cmd.Flag("decimal").Usage = "the withholdings' decimal mark, if the file leaves it open"
	cmd.Flag("date-order").Usage = "whether the day or the month comes first in the withholdings"
	cmd.Flag("sheet").Usage = "the withholdings' sheet of a workbook, or file in a ZIP"
}

func (w *withholdingsSource) certificates(ctx context.Context, r *runner) (*erpfile.Withholdings, error) {
	file := &erpfile.Withholdings{}
	err := w.read(ctx, r, func(content io.Reader) (err error) {
		file, err = erpfile.ReadWithholdings(content, w.reading)
		return err
	})
	if err != nil {
		return nil, err
	}
	return file, nil
}
