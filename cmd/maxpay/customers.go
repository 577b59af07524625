package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
)

func (a *app) customersCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "customers FILE",
		Short: "Give each customer of a list its account and CVU",
		Long: `Create the clients and accounts of a customer list, and show each one's CVU and
alias. The list needs a CUIT and a name; FILE may be - for standard input.

The ERP's customer code becomes the client's externalId, so that a sales file may
name its buyers by that code alone. Nothing else of a stored client is changed, and
running it again is always safe. Ctrl-C stops sending and still reports.

` + settingsHelp + "\n\n" + statusHelp,
		Example: `  maxpay customers clientes.xlsx --report cvu.xlsx
  maxpay customers clientes.csv --dry-run
  maxpay customers --demo`,
	}
	var src customerSource
	a.addJob(cmd, job{
		readsFile: true, demoFile: demoCustomers,
		online:      true,
		dryRunHelp:  "show what would be created, and write nothing to the server",
		emptyResult: &customersSummary{}, run: src.ensure,
	})
	addColumnFlag(cmd, &src.reading, erpfile.CustomerFields())
	addSheetFlag(cmd, &src.reading)
	return cmd
}

// customerSource reads a customer list.
type customerSource struct{ reading erpfile.Options }

func (src *customerSource) ensure(ctx context.Context, r *runner) (result, error) {
	r.progress.show(bulk.Progress{Stage: reading})
	var list *erpfile.CustomerList
	err := r.input.read(ctx, func(content io.Reader) (err error) {
		list, err = erpfile.ReadCustomers(content, src.reading)
		return err
	})
	if err != nil {
		return nil, err
	}
	ensured, stop := bulk.EnsureCustomers(ctx, r.client, list.Customers, bulk.CustomerOptions{DryRun: r.dryRun, Progress: r.progress.show})

	s := summarizeCustomers(layoutOf(r.input.name, &list.File), ensured)
	s.stop = stop
	s.wrote = !r.dryRun && (s.mayHaveCreated() || s.NewCodes > 0)
	if r.demo {
		s.audit(r.fake)
	}
	return s, nil
}
