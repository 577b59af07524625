package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/spf13/cobra"
)

// version is set by a release build, with -ldflags "-X main.version=v1.2.3".
var version string

// app is what the commands share: the process's surroundings and its status.
type app struct {
	env            func(string) string
	stdin          io.Reader
	stdout, stderr io.Writer
	out, log       *printer // on stdout and stderr
	jobs           map[*cobra.Command]job
	configPath     string
	// settings reads the settings file, once.
	settings func() (*settingsFile, error)

	// started tells a failure of the command from a mistake in its command line.
	started bool
	json    bool
	// summarized says that a summary has been printed, and status is its own.
	summarized bool
	status     int
}

// run is the whole program. It returns the exit status.
func run(ctx context.Context, args []string, env func(string) string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{env: env, stdin: stdin, stdout: stdout, stderr: stderr, out: newPrinter(stdout), log: newPrinter(stderr)}
	a.jobs = map[*cobra.Command]job{}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.summarized {
		a.status = statusUsage
		if _, ended := errors.AsType[stoppedError](err); ended || ctx.Err() != nil {
			a.status = statusAgain
		}
		// A bad flag ends the parsing, perhaps before --json was reached.
		if j, isJob := a.jobs[cmd]; isJob && (a.json || slices.Contains(args, "--json")) {
			*j.emptyResult.common() = verdict{ExitStatus: a.status, Error: err.Error()}
			a.out.json(j.emptyResult)
		}
	}
	if lost := a.out.flush(); lost != nil && err == nil {
		err, a.status = fmt.Errorf("writing standard output: %w", lost), statusAgain
	}
	if err != nil {
		a.log.line("maxpay: %v", err)
		if !a.started {
			a.log.line("See '%s --help'.", cmd.CommandPath())
		}
	}
	_ = a.log.flush() // there is nowhere left to complain
	return a.status
}

func (a *app) rootCommand() *cobra.Command {
	a.settings = sync.OnceValues(a.readSettingsFile)
	root := group(&cobra.Command{
		Use:   "maxpay",
		Short: "Upload invoices, collect them and pay suppliers on Max Pay (unofficial)",
		Long: `Upload invoices to Max Pay, collect them and pay suppliers, each exactly once.
This program is unofficial, and has not been run against the real service.

Exit status:
  0  done
  1  some rows need a person; the rest is done
  2  bad usage, settings or file; nothing was sent
  3  not finished: run it again, which is safe. It wins over 1`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	})
	addTask(root, "Set up", a.doctorCommand(), a.customersCommand())
	addTask(root, "Send documents", a.checkCommand(), a.uploadCommand(), a.syncCommand())
	addTask(root, "Collect", a.reconcileCommand(), a.balancesCommand())
	addTask(root, "Pay", a.payCommand())
	addTask(root, "Read back", a.exportCommand())
	addTask(root, "Tools", a.mockCommand(), a.journalCommand())
	root.SetCompletionCommandGroupID("Tools")
	helpByTask(root)
	root.PersistentFlags().Var(pathFlag(&a.configPath), "config", "the settings file (default "+envConfig+", else maxpay/settings.toml in your config folder)")
	for cmd := range a.jobs {
		notePairs(cmd)
	}
	root.SetVersionTemplate("maxpay {{.Version}}\n")
	return root
}

// action marks the point at which the command line has been understood.
func (a *app) action(do func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.started = true
		return do(cmd.Context(), args)
	}
}

// group makes a missing or misspelled subcommand a failure. Left to cobra, a
// script that has one would get the help and status 0.
func group(cmd *cobra.Command, subcommands ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(subcommands...)
	cmd.Args, cmd.SuggestionsMinimumDistance = cobra.ArbitraryArgs, 2
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			cmd.SetOut(cmd.ErrOrStderr())
			return cmp.Or(cmd.Help(), errors.New("name a command"))
		}
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			return fmt.Errorf("unknown command %q: did you mean %q?", args[0], near[0])
		}
		return fmt.Errorf("unknown command %q", args[0])
	}
	return cmd
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version, "(devel)")
	}
	return cmp.Or(version, "(devel)")
}
