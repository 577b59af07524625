package main

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
)

const (
	// workerVariable holds the workerSettings that make this program a worker.
	workerVariable = "ERP_TEST_WORKER"
	// A worker's requests name its process and its River client.
	processHeader = "X-Test-Process"
	clientHeader  = "X-Test-River-Client"
)

type workerSettings struct {
	DatabaseURL string
	SecretsDir  string
	BaseURLs    map[string]string // by tenant
	ClockAhead  time.Duration
}

func TestMain(m *testing.M) {
	settings := os.Getenv(workerVariable)
	if settings == "" {
		os.Exit(m.Run())
	}
	if err := runWorker(settings); err != nil {
		log.Fatal(err)
	}
}

// runWorker is "river work" with shorter waits. It stops when its standard input is closed.
func runWorker(encoded string) error {
	var settings workerSettings
	if err := json.Unmarshal([]byte(encoded), &settings); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()

	transport := new(namingTransport)
	var tenants []maxpay.Config
	for name, baseURL := range settings.BaseURLs {
		cfg := tenantConfig(name, baseURL, settings.SecretsDir)
		cfg.HTTPClient = &http.Client{Transport: transport}
		cfg.Logger = slog.New(slog.DiscardHandler)
		cfg.AttemptTimeout, cfg.MinBackoff, cfg.MaxBackoff = 2*time.Second, 10*time.Millisecond, 100*time.Millisecond
		cfg.Now = func() time.Time { return time.Now().Add(settings.ClockAhead) }
		tenants = append(tenants, cfg)
	}
	pool, err := pgxpool.New(context.Background(), settings.DatabaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	e, err := newERP(context.Background(), pool, tenants)
	if err != nil {
		return err
	}
	transport.riverClient = e.jobs.ID()
	if err := e.work(ctx); err != nil && ctx.Err() == nil {
		return err
	}
	return nil
}

type namingTransport struct{ riverClient string }

func (n *namingTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set(processHeader, strconv.Itoa(os.Getpid()))
	r.Header.Set(clientHeader, n.riverClient)
	return http.DefaultTransport.RoundTrip(r)
}

// worker is a process that runs runWorker.
type worker struct {
	cmd   *exec.Cmd
	stdin io.Closer
}

func startWorker(t *testing.T, settings workerSettings) worker {
	encoded, err := json.Marshal(settings)
	require.NoError(t, err)
	program, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), program)
	// A worker that is killed would never report a race by its exit status.
	cmd.Env = append(os.Environ(), workerVariable+"="+string(encoded), "GORACE=halt_on_error=1 atexit_sleep_ms=0")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	return worker{cmd, stdin}
}

// kill sends SIGKILL, and returns when the process has gone.
func (w worker) kill() *os.ProcessState {
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait()
	return w.cmd.ProcessState
}

func (w worker) stop(t *testing.T) {
	require.NoError(t, w.stdin.Close())
	require.NoError(t, w.cmd.Wait())
}
