package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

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
	src := &customerSource{erpfile.Options{Columns: map[erpfile.Field]string{}}}
	a.addJob(cmd, job{
		readsFile: true, demoFile: demoCustomers,
		online:      true,
		dryRunHelp:  "show what would be created, and write nothing to the server",
		emptyResult: &customersSummary{}, run: src.ensure,
	})
	src.addFlags(cmd)
	return cmd
}

// customerSource reads a customer list.
type customerSource struct{ reading erpfile.Options }

func (src *customerSource) addFlags(cmd *cobra.Command) {
	var completions []string
	for _, field := range erpfile.CustomerFields() {
		completions = append(completions, string(field)+"=")
	}
	cmd.Flags().Var(parsedFlag{"field=Header", src.setColumn}, "column", "read a field from this column, or with no header from none (repeatable)")
	complete(cmd, "column", cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace, completions...)
	addFlag(cmd, "sheet", "name", "the sheet of a workbook, or the file in a ZIP", func(name string) error {
		src.reading.Sheet = name
		return nil
	})
}

func (src *customerSource) setColumn(text string) error {
	name, header, ok := strings.Cut(text, "=")
	field, fields := erpfile.Field(strings.TrimSpace(name)), erpfile.CustomerFields()
	if !ok || !slices.Contains(fields, field) {
		return fmt.Errorf("write field=Header, with one of the fields %s", strings.Join(stringsOf(fields), ", "))
	}
	if _, repeated := src.reading.Columns[field]; repeated {
		return fmt.Errorf("%s has a column already", field)
	}
	src.reading.Columns[field] = header
	return nil
}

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

	s := summarizeCustomers(r.input.name, list, ensured)
	s.stop = stop
	s.wrote = !r.dryRun && s.Created+s.Unknown+s.NewClients+s.NewAccounts+s.NewCodes > 0
	if r.demo {
		s.audit(r.fake)
	}
	return s, nil
}
