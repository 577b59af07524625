//go:build unix

package main

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// asProgram makes the test binary run as maxpay.
const asProgram = "MAXPAY_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

type child struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

// program inherits no variable, so a developer's own settings cannot reach it.
func program(t *testing.T, env vars, args ...string) *child {
	self, err := os.Executable()
	require.NoError(t, err)
	c := &child{Cmd: exec.CommandContext(t.Context(), self, args...)}
	c.Env = []string{asProgram + "=1", "GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + t.TempDir()}
	for name, value := range env {
		c.Env = append(c.Env, name+"="+value)
	}
	c.Stdout, c.Stderr = &c.stdout, &c.stderr
	return c
}

func (c *child) start(t *testing.T) *child {
	require.NoError(t, c.Start())
	return c
}

func (c *child) wait() ending {
	_ = c.Wait() // the status tells
	return ending{c.ProcessState.ExitCode(), c.stdout.String(), c.stderr.String()}
}

func reached(t *testing.T, hold *maxpaytest.Hold) {
	select {
	case <-hold.Reached():
	case <-time.After(2 * time.Minute):
		require.FailNow(t, "the request never came")
	}
}

func TestSamples(t *testing.T) {
	t.Parallel()
	arca := ledger{
		"FA-0004-00000011": {"98576.00"}, "FB-0004-00000011": {"38447.37"}, "FCEA-0004-00000011": {"73674477.99"},
		"NDA-0004-00000011": {"19.99"}, "FB-0004-00000012": {"8.40"},
	}
	ten := counts{Rows: 10, Created: 5, Skipped: 3, Rejected: 2}
	for _, tc := range []struct {
		file, second    string
		status, clients int
		counts          counts
		ledger          ledger
		parents         map[string]string
	}{
		{"arca-17.csv", "arca-28.csv", statusPerson, 4, ten, arca, nil},
		{"arca-28.csv", "arca-28.zip", statusPerson, 4, ten, arca, nil},
		{"arca-28.zip", "arca-2022.csv", statusPerson, 4, ten, arca, nil},
		{"arca-2022.csv", "arca-17.csv", statusPerson, 4, ten, arca, nil},
		{"erp-report.csv", "erp-report.csv", statusPerson, 2, counts{Rows: 5, Created: 3, Rejected: 2},
			ledger{"FA-0004-00000011": {"98576.00"}, "FB-0004-00000011": {"38447.37"}, "NCA-0004-00000011": {"5000.00"}},
			map[string]string{"NCA-0004-00000011": "FA-0004-00000011"}},
		{"script.jsonl", "script.jsonl", statusDone, 2, counts{Rows: 3, Created: 3},
			ledger{"0001-00012345": {"45000.00"}, "0001-NC-00001": {"5000.00"}, "CUOTA-2026-05-17": {"19.99"}},
			map[string]string{"0001-NC-00001": "0001-00012345"}},
		{"arca-purchases.csv", "arca-purchases.csv", statusUsage, 0, counts{}, ledger{}, nil},
	} {
		t.Run(tc.file, func(t *testing.T) {
			env, fake := serve(t)
			want := tc.counts
			assert.Equal(t, want, program(t, env, "upload", sample(tc.file), "--json").start(t).wait().counts(t, tc.status))
			want.Created, want.Unchanged = 0, want.Created
			assert.Equal(t, want, program(t, env, "upload", sample(tc.second), "--json").start(t).wait().counts(t, tc.status))

			stored := fake.Receivables()
			assert.Equal(t, tc.ledger, ledgerOf(stored))
			assert.Len(t, fake.Clients(), tc.clients)
			numbers := map[int64]string{}
			for _, r := range stored {
				numbers[r.ID] = r.LegalNumber
				assert.Equal(t, tc.parents[r.LegalNumber], numbers[r.ParentID])
			}
		})
	}
}

func TestTwoUploadsKilledThenOneMore(t *testing.T) {
	t.Parallel()
	content, want := invoices(130)
	file := writeFile(t, "ventas.csv", content)
	// The children mostly wait out their backoff, so all run at once, whatever -parallel says.
	var all sync.WaitGroup
	for seed, b := range maxpaytest.Behaviors() {
		all.Go(func() {
			t.Run(b.Name, func(t *testing.T) {
				chaos := maxpaytest.Chaos{Seed: uint64(seed), Rate: 0.1}
				env, fake := serve(t, maxpaytest.WithBehavior(b.Behavior), maxpaytest.WithChaos(chaos),
					maxpaytest.WithRateLimit(40, 20), maxpaytest.WithBatchSpeed(500), maxpaytest.WithProvisioningDelay(50*time.Millisecond))
				// Credit notes go last and alone. While they hang, neither upload can finish.
				fake.Inject(maxpaytest.Fault{Method: "POST", Path: "/v1/receivables", Kind: maxpaytest.HangBefore, Times: -1})
				uploads := []*child{program(t, env, "upload", file).start(t), program(t, env, "upload", file).start(t)}
				require.Eventually(t, func() bool { return len(fake.Receivables()) > 3*seed%60 }, 2*time.Minute, 5*time.Millisecond)
				for _, c := range uploads {
					require.NoError(t, c.Process.Kill())
				}
				for _, c := range uploads {
					e := c.wait()
					assert.Equal(t, -1, e.status, "it ended before it was killed: %v", e)
				}
				fake.ClearFaults()
				fake.SetChaos(chaos)
				fake.Advance(25 * time.Hour)

				got := program(t, env, "upload", file, "--json").start(t).wait().counts(t, statusDone)
				assert.Equal(t, len(want), got.Created+got.Unchanged)
				assert.Equal(t, want, ledgerOf(fake.Receivables()))
				assert.Len(t, fake.Clients(), 3)
				assert.Len(t, fake.Accounts(), 3)
			})
		})
	}
	all.Wait()
}

func TestSignalStillReports(t *testing.T) {
	t.Parallel()
	content, want := invoices(30)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		env, fake := serve(t)
		hold := fake.HoldReply("POST", "/v1/receivables/batches")
		report := filepath.Join(t.TempDir(), "carga.jsonl")
		c := program(t, env, "upload", writeFile(t, "ventas.csv", content), "--json", "--report", report).start(t)
		reached(t, hold)
		require.NoError(t, c.Process.Signal(signal))

		e := c.wait()
		assert.Equal(t, counts{Rows: len(want), Unknown: 30, NotAttempted: 1}, e.counts(t, statusAgain))
		assert.Contains(t, e.stderr, "interrupted")
		assert.Equal(t, 30, strings.Count(readFile(t, report), `"outcome":"unknown"`))
	}
}

func TestSecondInterruptExitsAtOnce(t *testing.T) {
	t.Parallel()
	// Nobody reads its output, so only a signal can end it.
	c := program(t, nil, "check", writeFile(t, "ventas.csv", header+strings.Repeat("F-1,INVOICE,30712345672,Kiosco Sur,8.40,,,\n", 20_000)))
	c.Stdout, c.Stderr = nil, nil
	stdout, err := c.StdoutPipe()
	require.NoError(t, err)
	stderr, err := c.StderrPipe()
	require.NoError(t, err)
	c.start(t)
	_, err = stdout.Read(make([]byte, 1))
	require.NoError(t, err)

	require.NoError(t, c.Process.Signal(os.Interrupt))
	notice, err := bufio.NewReader(stderr).ReadString(';')
	require.NoError(t, err)
	assert.Contains(t, notice, "stopping")
	require.NoError(t, c.Process.Signal(os.Interrupt))
	assert.Equal(t, statusAgain, c.wait().status)
}

func TestTwoUploadsAgainstTheMock(t *testing.T) {
	t.Parallel()
	server := program(t, nil, "mock", "--fault-rate", "0.1", "--latency", "2ms")
	server.Stdout = nil
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	server.start(t)
	env := exports(t, stdout)

	content, want := invoices(600)
	file := writeFile(t, "ventas.csv", content)
	for _, c := range []*child{program(t, env, "upload", file, "--json").start(t), program(t, env, "upload", file, "--json").start(t)} {
		c.wait().counts(t, statusDone)
	}
	stored := get[struct {
		Receivables []maxpaytest.Receivable `json:"receivables"`
	}](t, env["MAXPAY_MOCK_URL"]+"/ledger")
	assert.Equal(t, want, ledgerOf(stored.Receivables))
	assert.Positive(t, get[maxpaytest.Stats](t, env["MAXPAY_MOCK_URL"]+"/stats").Faults)

	require.NoError(t, server.Process.Signal(syscall.SIGTERM))
	e := server.wait()
	assert.Zero(t, e.status)
	assert.Contains(t, e.stderr, "curl -s "+env["MAXPAY_MOCK_URL"]+"/ledger")
}
