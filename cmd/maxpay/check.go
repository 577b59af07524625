package main

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/maxpaygo/maxpay-go/bulk"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Show how a file reads, and every bad row in it",
		Long: `Show the columns and conventions by which a file is read, every bad row, and the
totals by type. It needs no credentials and uses no network. FILE may be - for
standard input.

Exit status: 0 no bad rows; 1 some rows need a person; 2 bad usage or file.`,
		Example: `  maxpay check ventas.csv
  maxpay check comprobantes.zip --credit-note-parent latest
  maxpay check ventas.xlsx --sheet Mayo --column 'amount=Total c/IVA'`,
		Args: oneFile,
	}
	cmd.Flags().BoolVar(&a.json, "json", false, jsonUsage)
	src := newSource(cmd)
	cmd.RunE = a.action(func(ctx context.Context, args []string) error {
		src.choose(args[0], a.stdin)
		file, err := src.read(ctx)
		if err != nil {
			return err
		}
		s := summarize(src.name, file, bulk.Check(file.Documents, src.rules), math.MaxInt)
		s.ExitStatus = rowStatus(s)
		a.show(s, printCheck)
		return nil
	})
	return cmd
}
