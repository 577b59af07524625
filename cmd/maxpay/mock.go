package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

type mock struct {
	*app
	port                  int
	latency, provisioning time.Duration
	rate, batchSpeed      float64
	burst, batchLimit     int
	noBatches             bool
	chaos                 maxpaytest.Chaos
	behaviors             []string
}

func (a *app) mockCommand() *cobra.Command {
	m := &mock{app: a}
	cmd := &cobra.Command{
		Use:   "mock",
		Short: "Serve a fake Max Pay on loopback, for an ERP in any language",
		Long: `Serve a fake Max Pay on loopback until Ctrl-C or SIGTERM. It keeps what it is sent,
in memory, and enforces idempotency keys and business keys.

Standard output gets the variables to export and is then closed, so that a shell
can evaluate it while the server goes on.`,
		Example: `  eval "$(maxpay mock --fault-rate 0.1 &)"
  maxpay upload ventas.csv
  curl -s "$MAXPAY_MOCK_URL/ledger"
  kill "$MAXPAY_MOCK_PID"

  maxpay mock --listen 127.0.0.1:8099 --latency 40ms --rate-limit 100 --behavior store-failures`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              a.action(m.run),
	}
	const most = 1_000_000
	parseFloat := func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }
	cmd.Flags().SortFlags = false
	addFlag(cmd, "listen", "127.0.0.1:PORT", "where to listen; port 0, the default, takes a free one", m.setAddress, "127.0.0.1:0")
	addFlag(cmd, "latency", "duration", "delay every reply, such as 40ms", within(&m.latency, time.ParseDuration, 0, time.Hour))
	addFlag(cmd, "rate-limit", "N", "answer 429 past N requests a second (default no limit)", within(&m.rate, parseFloat, 0, most))
	addFlag(cmd, "burst", "N", "let N requests through at once (default the rate limit)", within(&m.burst, strconv.Atoi, 1, most))
	addFlag(cmd, "batch-speed", "N", "work batches at N items a second (default at once)", within(&m.batchSpeed, parseFloat, 0, most))
	addFlag(cmd, "batch-limit", "N", "refuse a batch of over N items (default 500)", within(&m.batchLimit, strconv.Atoi, 1, most))
	cmd.Flags().BoolVar(&m.noBatches, "no-batches", false, "answer 404 to a batch of receivables")
	addFlag(cmd, "provisioning-delay", "duration", "keep a new account without its CVU for this long", within(&m.provisioning, time.ParseDuration, 0, 24*time.Hour))
	addFlag(cmd, "fault-rate", "share", "fail this share of requests, from 0 to 1", within(&m.chaos.Rate, parseFloat, 0, 1))
	cmd.Flags().Uint64Var(&m.chaos.Seed, "fault-seed", 1, "the same seed gives the same sequence of faults")
	complete(cmd, "fault-seed", cobra.ShellCompDirectiveNoFileComp)
	addChoice(cmd, "fault-kind", "draw faults of this kind only (repeatable; default all but the hangs)",
		func(kind maxpaytest.FaultKind) { m.chaos.Kinds = append(m.chaos.Kinds, kind) }, maxpaytest.FaultKinds()...)
	behaviors := xslices.Map(maxpaytest.Behaviors(), func(b maxpaytest.NamedBehavior) string { return b.Name })
	addChoice(cmd, "behavior", "answer otherwise where Max Pay's documentation is silent (repeatable)",
		func(name string) { m.behaviors = append(m.behaviors, name) }, behaviors...)
	cmd.Long += "\n\nFault kinds:" + inRows(stringsOf(maxpaytest.FaultKinds())) + "\n\nBehaviors:" + inRows(behaviors)
	return cmd
}

func inRows(words []string) string {
	var text strings.Builder
	for row := range slices.Chunk(words, 4) {
		text.WriteString("\n  " + strings.Join(row, "  "))
	}
	return text.String()
}

// setAddress keeps only the port: the fake cannot listen anywhere but 127.0.0.1.
func (m *mock) setAddress(address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil || host != "127.0.0.1" && host != "localhost" {
		return errors.New("the mock has no real authentication, so it listens on loopback only: write 127.0.0.1:PORT")
	}
	return within(&m.port, strconv.Atoi, 0, math.MaxUint16)(port)
}

func (m *mock) run(ctx context.Context, _ []string) error {
	if m.burst > 0 && m.rate == 0 {
		return errors.New("--burst needs --rate-limit")
	}
	behavior, err := maxpaytest.ParseBehavior(m.behaviors...)
	if err != nil {
		return err
	}
	options := []maxpaytest.Option{
		maxpaytest.WithoutRequestLog(), maxpaytest.WithPort(m.port), maxpaytest.WithBehavior(behavior), maxpaytest.WithChaos(m.chaos),
		maxpaytest.WithLatency(m.latency), maxpaytest.WithRateLimit(m.rate, cmp.Or(m.burst, int(math.Ceil(m.rate)))),
		maxpaytest.WithBatchSpeed(m.batchSpeed), maxpaytest.WithBatchLimit(m.batchLimit), maxpaytest.WithProvisioningDelay(m.provisioning),
	}
	if m.noBatches {
		options = append(options, maxpaytest.WithoutBatches())
	}
	fake := maxpaytest.New(options...)
	defer fake.Close()
	if err := fake.Listen(); err != nil {
		return fmt.Errorf("%w: choose another port with --listen", errors.Unwrap(err))
	}
	if err := m.announce(fake.Config()); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// announce needs no quoting: every value is the fake's own, with nothing that a shell reads.
func (m *mock) announce(cfg maxpay.Config) error {
	control := strings.TrimSuffix(cfg.BaseURL, "/v1") + "/_mock"
	m.log.line("A fake Max Pay is at %s. To read what it has stored:", cfg.BaseURL)
	m.log.line("  curl -s %s/ledger", control)
	_ = m.log.flush()

	for _, v := range [][2]string{
		{envBaseURL, cfg.BaseURL}, {envClientID, cfg.ClientID}, {envClientSecret, cfg.ClientSecret}, {envCompany, cfg.Company},
		{"MAXPAY_MOCK_URL", control}, {"MAXPAY_MOCK_PID", strconv.Itoa(os.Getpid())},
	} {
		m.out.line("export %s=%s", v[0], v[1])
	}
	if err := m.out.flush(); err != nil {
		return err
	}
	// A shell's $(...) waits for the end of the output.
	if closer, ok := m.stdout.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
