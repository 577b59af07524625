// Package crashtest kills real processes in the middle of a payment, and races
// them on one journal. The fakes live in the test, and each child is the test
// binary run again with a job in its environment.
package crashtest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/journaltest"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
	"github.com/maxpaygo/maxpay-go/pix"
	"github.com/maxpaygo/maxpay-go/pix/pixtest"
)

const jobVariable = "MAXPAY_CRASHTEST_JOB"

type kind string

const (
	transfer   kind = "transfer"
	receivable kind = "receivable" // with no legal number
	withdrawal kind = "pix"
)

// job is what a child does: the operations named "0" to Count-1.
type job struct {
	Kind    kind
	Count   int
	Journal journaltest.Location
	// Create says to call Create, and not Ensure.
	Create bool
	// AttemptTimeout is the SDK's default if zero.
	AttemptTimeout time.Duration

	BaseURL, ClientID, Secret string
	AccountID                 int64
	// Ahead is how far the fake's clock has been advanced.
	Ahead time.Duration
}

// answer is what a child was told of one operation.
type answer struct {
	ID                 int64
	Unknown, Unsettled bool
	Error              string
}

func TestMain(m *testing.M) {
	encoded := os.Getenv(jobVariable)
	if encoded == "" {
		os.Exit(m.Run())
	}
	if err := work(context.Background(), encoded); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// work says when it is ready, and starts when its standard input closes, so that children start together.
func work(ctx context.Context, encoded string) error {
	var j job
	if err := json.Unmarshal([]byte(encoded), &j); err != nil {
		return err
	}
	book, err := j.Journal.Open(ctx)
	if err != nil {
		return err
	}
	defer book.Close()
	send, err := j.connect(book)
	if err != nil {
		return err
	}
	fmt.Println("ready")
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}

	answers := make([]answer, j.Count)
	var workers errgroup.Group
	workers.SetLimit(4)
	for i := range answers {
		workers.Go(func() error {
			id, err := send(ctx, strconv.Itoa(i))
			answers[i] = answer{ID: id, Unknown: errors.Is(err, idem.ErrOutcomeUnknown), Unsettled: errors.Is(err, idem.ErrUnsettled)}
			if err != nil {
				answers[i].Error = err.Error()
			}
			return nil
		})
	}
	return errors.Join(workers.Wait(), json.NewEncoder(os.Stdout).Encode(answers))
}

type sender func(ctx context.Context, name string) (id int64, err error)

func (j job) now() time.Time { return time.Now().Add(j.Ahead) }

func (j job) connect(book idem.Journal) (sender, error) {
	if j.Kind == withdrawal {
		return j.connectPix(book)
	}
	c, err := maxpay.New(maxpay.Config{
		BaseURL: j.BaseURL, ClientID: j.ClientID, ClientSecret: j.Secret, Company: "demo",
		Journal: book, Now: j.now, AttemptTimeout: j.AttemptTimeout,
	})
	amount := maxpay.MustParseAmount("1500.00")
	return func(ctx context.Context, name string) (int64, error) {
		if j.Kind == transfer {
			t, err := post(ctx, j, c.Transfers, maxpay.TransferParams{
				ExternalID: name, SourceAccountID: maxpaytest.MainAccountID, Amount: amount, Destination: maxpay.Destination{Alias: "proveedor.demo"},
			})
			if err != nil {
				return 0, err
			}
			return t.ID, nil
		}
		r, err := post(ctx, j, c.Receivables, maxpay.ReceivableParams{ExternalID: name, AccountID: j.AccountID, Type: maxpay.Invoice, Amount: amount})
		if err != nil {
			return 0, err
		}
		return r.ID, nil
	}, err
}

type service[P, R any] interface {
	Create(context.Context, P, ...maxpay.CallOption) (R, error)
	Ensure(context.Context, P, ...maxpay.CallOption) (R, bool, error)
}

func post[P, R any](ctx context.Context, j job, s service[P, R], params P) (R, error) {
	if j.Create {
		return s.Create(ctx, params)
	}
	record, _, err := s.Ensure(ctx, params)
	return record, err
}

func (j job) connectPix(book idem.Journal) (sender, error) {
	cfg := new(pixtest.Server).Config(book) // for the fake's paths and first token
	cfg.BaseURL, cfg.HTTPClient, cfg.Now = j.BaseURL, new(http.Client), j.now
	c, err := pix.New(cfg)
	return func(ctx context.Context, name string) (int64, error) {
		result, err := c.CreateWithdrawal(ctx, pix.Operation{Intent: name, ExternalCode: name, Amount: decimal.NewFromInt(500)})
		if err != nil {
			return 0, err
		}
		var record struct{ ID int64 }
		err = json.Unmarshal(result.Body, &record)
		return record.ID, err
	}, err
}

// child is a running job, as the test sees it.
type child struct {
	*exec.Cmd
	gate   io.Closer
	out    *bufio.Reader
	stderr bytes.Buffer
}

func spawn(t *testing.T, j job) *child {
	t.Helper()
	encoded, err := json.Marshal(j)
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)
	c := &child{Cmd: exec.CommandContext(t.Context(), self)}
	// The race detector would otherwise sleep for a second at each exit.
	c.Env = append(os.Environ(), jobVariable+"="+string(encoded), "GORACE=atexit_sleep_ms=0")
	c.Stderr = &c.stderr
	c.gate, err = c.StdinPipe()
	require.NoError(t, err)
	out, err := c.StdoutPipe()
	require.NoError(t, err)
	c.out = bufio.NewReader(out)
	require.NoError(t, c.Start())
	t.Cleanup(func() { _ = c.Wait() }) // the test's context has ended it by now
	return c
}

// release lets the children go once they are all ready.
func release(t *testing.T, children ...*child) {
	t.Helper()
	for _, c := range children {
		if _, err := c.out.ReadString('\n'); err != nil {
			t.Fatalf("the child did not start: %v: %s", c.Wait(), &c.stderr)
		}
	}
	for _, c := range children {
		require.NoError(t, c.gate.Close())
	}
}

func (c *child) answers(t *testing.T) (answers []answer) {
	t.Helper()
	err := json.NewDecoder(c.out).Decode(&answers)
	require.NoError(t, errors.Join(err, c.Wait()), "%s", &c.stderr)
	return answers
}

func run(t *testing.T, j job) []answer {
	t.Helper()
	c := spawn(t, j)
	release(t, c)
	return c.answers(t)
}
