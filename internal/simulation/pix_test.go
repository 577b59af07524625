package simulation

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/pix"
	"github.com/maxpaygo/maxpay-go/pix/pixtest"
)

const (
	transactionKind kind = "transaction"
	depositKind     kind = "deposit"
	withdrawalKind  kind = "withdrawal"

	// order is the externalCode of every operation, since it must deduplicate nothing.
	order = "PEDIDO-1"
)

var pixKinds = []kind{transactionKind, depositKind, withdrawalKind}

type pixAPI struct {
	*pixtest.Server
	w *world
}

// mark rides in each body, to say whose a record is.
type mark struct {
	Intent   string `json:"intent"`
	Revision int    `json:"revision"`
}

func newPix(w *world) (api, traits) {
	return &pixAPI{new(pixtest.Server), w}, traits{name: "pix", kinds: pixKinds, window: time.Hour}
}

func (*pixAPI) adopt(*intent)        {}
func (*pixAPI) void(*intent, record) {}

func (*pixAPI) excuse(*intent, record, record) (string, bool) { return "", false }
func (*pixAPI) creator(*intent, record) *call                 { return nil }

func (*pixAPI) content(in *intent, b body) string { return describe(in.cents(b), order) }

func (x *pixAPI) ledger() map[string][]record {
	rows := map[string][]record{}
	for _, r := range x.Records() {
		var sent struct{ Mark mark }
		require.NoError(x.w.t, json.Unmarshal([]byte(r.Body), &sent))
		name := nameOf(kind(strings.TrimSuffix(r.Path[1:], "s")), sent.Mark.Intent)
		rows[name] = append(rows[name], record{id: int64(r.ID), content: describe(r.Amount, r.ExternalCode), revision: sent.Mark.Revision})
	}
	return rows
}

func (x *pixAPI) disturb() {
	dice := x.w.dice
	if oneIn(dice, 4) {
		x.Inject(pixtest.Refuse)
	} else if oneIn(dice, 4) {
		x.Inject(pixtest.DropBefore, pixtest.Refuse)
	}
	// The longest latency outlasts an attempt, so that its repeat is held.
	x.Latency = pick(dice, 0, 200*time.Millisecond, 150*time.Second)
	x.SetChaos(dice.Uint64(), pick(dice, 0.1, 0.4, 0.8))
}

func (x *pixAPI) calm(*round) {
	x.Latency = 0
	x.SetChaos(0, 0)
	// The fake cannot drop scripted faults, so requests that it will not take use them up.
	for range 2 {
		req, err := http.NewRequestWithContext(x.w.t.Context(), http.MethodGet, "/", nil)
		require.NoError(x.w.t, err)
		if resp, err := x.RoundTrip(req); err == nil {
			require.NoError(x.w.t, resp.Body.Close())
		}
	}
}

func (x *pixAPI) connect(p *process) client {
	cfg := x.Config(p.journal())
	cfg.HTTPClient, cfg.Now = p.through(cfg.HTTPClient), p.now
	cfg.MaxAttempts, cfg.MinBackoff, cfg.MaxBackoff = p.maxAttempts, noBackoff, noBackoff
	cfg.OnAttempt = func(a idem.Attempt) {
		if a.Status == 0 {
			x.w.count("no reply", 1)
		} else {
			x.w.count(fmt.Sprint("status ", a.Status), 1)
		}
	}
	sdk, err := pix.New(cfg)
	require.NoError(x.w.t, err)
	create := map[kind]func(context.Context, pix.Operation) (*pix.Result, error){
		transactionKind: sdk.CreateTransaction, depositKind: sdk.CreateDeposit, withdrawalKind: sdk.CreateWithdrawal,
	}

	return func(ctx context.Context, c *call) (reply, error) {
		in := c.intent
		marked, err := json.Marshal(mark{in.id(), c.revision})
		if err != nil {
			return reply{}, err
		}
		result, err := create[in.kind](ctx, pix.Operation{
			Intent: in.id(), Revision: c.revision, Amount: decimal.NewFromInt(in.cents(c.body)),
			ExternalCode: order, Extra: map[string]json.RawMessage{"mark": marked},
		})
		if err != nil {
			return reply{}, err
		}
		var stored struct{ ID int64 }
		_ = json.Unmarshal(result.Body, &stored) // with no id, the oracle finds a false success
		return reply{id: stored.ID}, nil
	}
}
