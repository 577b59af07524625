package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

const (
	// clockTolerance is well inside the 5 minutes that a webhook's signature allows.
	clockTolerance = time.Minute
	// Somebody is waiting for the answer, so doctor gives up sooner than a job does.
	doctorAttempts       = 3
	doctorAttemptTimeout = 10 * time.Second
	doctorTimeout        = time.Minute
)

type checkResult string

const (
	checkPassed checkResult = "ok"
	checkFailed checkResult = "failed"
	notChecked  checkResult = "unknown"
)

type checkup struct {
	Name   string      `json:"name"`
	Result checkResult `json:"result"`
	Detail string      `json:"detail"`
	Fix    string      `json:"fix,omitzero"`
}

type diagnosis struct {
	Checks     []checkup `json:"checks"`
	ExitStatus int       `json:"exitStatus"`
}

type doctor struct {
	*app
	diagnosis
	client *maxpay.Client
}

func (a *app) doctorCommand() *cobra.Command {
	d := &doctor{app: a}
	cmd := &cobra.Command{
		Use:   "doctor [COMMAND...]",
		Short: "Check the settings, the login, the scopes and the clock",
		Long: `Check the settings, the login, the scopes of each command and this machine's clock,
and say how to fix what fails. It writes nothing, here or in Max Pay. Name some
commands to check the scopes of only those.

` + settingsHelp + `

Exit status: 0 nothing failed; 2 something needs fixing; 3 the server did not answer.`,
		Example: "  maxpay doctor\n  maxpay doctor upload export --json",
		Args:    cobra.OnlyValidArgs,
		RunE:    a.action(d.run),
	}
	cmd.ValidArgs = slices.Compact(xslices.Map(accessTable, access.topCommand))
	cmd.Flags().BoolVar(&a.json, "json", false, "print one JSON object instead of the list")
	return cmd
}

func (d *doctor) run(ctx context.Context, commands []string) error {
	ctx, cancel := context.WithTimeout(ctx, doctorTimeout)
	defer cancel()
	d.examine(ctx, commands)
	d.summarized, d.status = true, d.ExitStatus
	if d.json {
		d.out.json(d.diagnosis)
		return nil
	}
	for _, c := range d.Checks {
		d.out.line("%-7s  %s: %s", c.Result, c.Name, c.Detail)
		if c.Fix != "" {
			d.out.line("%-7s  Fix: %s", "", c.Fix)
		}
	}
	return nil
}

func (d *doctor) examine(ctx context.Context, commands []string) {
	usable := d.checkSettings()
	if !usable {
		d.note("login, scopes and clock", notChecked, "they need the settings")
		return
	}
	granted, err := d.client.Scopes(ctx)
	if err != nil {
		d.failRequest("login", err, "be allowed to log in")
		d.note("scopes and clock", notChecked, "they need the login")
		return
	}
	d.note("login", checkPassed, "the API key was accepted")
	readTransfers := sync.OnceValue(func() error { return d.readTransfers(ctx) })
	for _, needs := range accessTable {
		if len(commands) == 0 || slices.Contains(commands, needs.topCommand()) {
			d.checkAccess(needs, granted, readTransfers)
		}
	}
	d.checkClock(ctx)
}

func (d *doctor) note(name string, result checkResult, detail string) {
	d.Checks = append(d.Checks, checkup{Name: name, Result: result, Detail: detail})
}

func (d *doctor) fail(name, detail, fix string, status int) {
	d.Checks = append(d.Checks, checkup{name, checkFailed, detail, fix})
	if d.ExitStatus != statusUsage { // running it again will not cure that one
		d.ExitStatus = status
	}
}

func (d *doctor) failRequest(name string, err error, scopes string) {
	detail := strings.ReplaceAll(err.Error(), "maxpay: ", "")
	if maxpay.TryLater(err) {
		d.fail(name, detail, "check the network, any proxy, and base-url or "+envBaseURL+"; if they are right, try again later", statusAgain)
		return
	}
	d.fail(name, detail, adviceFor(err, scopes), statusUsage)
}

func (d *doctor) checkSettings() (usable bool) {
	file, err := d.settings()
	switch {
	case err != nil:
		d.fail("settings file", err.Error(), "correct the file, or name another with --config", statusUsage)
		return false
	case file.found:
		d.note("settings file", checkPassed, file.path)
	case file.path == "":
		d.note("settings file", checkPassed, "none, and this user has no config folder; --config or "+envConfig+" can name one")
	default:
		d.note("settings file", checkPassed, "none; one would be read from "+file.path)
	}

	cfg, err := d.connection()
	if err == nil {
		cfg.MaxAttempts, cfg.AttemptTimeout = doctorAttempts, doctorAttemptTimeout
		d.client, err = newClient(cfg)
	}
	if err != nil {
		detail, _, _ := strings.Cut(err.Error(), settingsAdvice)
		d.fail("settings", detail, "set base-url, company, client-id and "+keySecretFile+" in the settings file, or their variables, which win", statusUsage)
		return false
	}
	d.note("settings", checkPassed, fmt.Sprintf("company %s at %s, with the client id %s", cfg.Company, cfg.BaseURL, cfg.ClientID))
	return true
}

func (d *doctor) checkAccess(needs access, granted []string, readTransfers func() error) {
	name := "scopes for " + needs.command
	missing := slices.DeleteFunc(needs.scopes(), func(scope string) bool { return slices.Contains(granted, scope) })
	if len(missing) > 0 && slices.ContainsFunc(granted, isDocumentedScope) {
		fix := "ask Max Pay to add that to the API key; if you do not use this command, name those you do, as in 'maxpay doctor upload'"
		d.fail(name, "the API key lacks "+listInWords(missing), fix, statusUsage)
		return
	}
	if needs.transfers {
		if err := readTransfers(); err != nil {
			d.failRequest(name, err, needs.String())
			return
		}
	}
	switch {
	case len(missing) > 0:
		d.note(name, notChecked, "the login names no scope that is known here; the API key must "+needs.String())
	case needs.transfers:
		d.note(name, checkPassed, "transfers can be read; Max Pay documents no scope for them, so a read is the only test")
	default:
		d.note(name, checkPassed, "granted")
	}
}

func (d *doctor) readTransfers(ctx context.Context) error {
	for _, err := range d.client.Transfers.List(ctx) {
		return err
	}
	return nil
}

func (d *doctor) checkClock(ctx context.Context) {
	sent := time.Now()
	reply, err := d.client.Do(ctx, http.MethodGet, "/me", nil, nil)
	received := time.Now()
	if err != nil {
		d.failRequest("clock", err, "be allowed to read /me")
		return
	}
	serverTime, err := http.ParseTime(reply.Header.Get("Date"))
	if err != nil {
		d.note("clock", notChecked, "the server sent no Date")
		return
	}
	// The reply was dated at some moment of the call, so a slow one is not taken for a wrong clock.
	ahead, behind := sent.Sub(serverTime), serverTime.Sub(received)
	const fix = "turn on this machine's automatic time, and check its time zone"
	switch {
	case ahead > clockTolerance:
		d.fail("clock", fmt.Sprintf("%s ahead of the server's", ahead.Round(time.Second)), fix, statusUsage)
	case behind > clockTolerance:
		d.fail("clock", fmt.Sprintf("%s behind the server's", behind.Round(time.Second)), fix, statusUsage)
	default:
		d.note("clock", checkPassed, "within a minute of the server's")
	}
}
