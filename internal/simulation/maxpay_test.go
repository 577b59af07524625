package simulation

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

const (
	clientKind     kind = "client"
	associateKind  kind = "associate"
	accountKind    kind = "account"
	numberedKind   kind = "receivable with a legal number"
	unnumberedKind kind = "receivable with none"
	transferKind   kind = "transfer"

	longestProvisioning = 2 * time.Minute
	missingID           = 999_999
	// fixture marks the clients that the world itself makes.
	fixture = "fixture"
	cbu     = "0000003100010000000001"
)

// The kinds with no business key have more ways to go wrong, and come up more often.
var maxpayKinds = []kind{clientKind, associateKind, accountKind, numberedKind, numberedKind, unnumberedKind, unnumberedKind, transferKind, transferKind}

type maxpayAPI struct {
	*maxpaytest.Server
	w        *world
	behavior maxpaytest.Behavior
	fixtures int
	shared   int64 // an active account
	// owners names the intent for each client that is to get an account.
	owners map[int64]string
}

func newMaxpay(w *world) (api, traits) {
	behavior := maxpaytest.RandomBehavior(w.dice)
	w.note(text(fmt.Sprintf("%+v", behavior)))
	m := &maxpayAPI{w: w, behavior: behavior, owners: map[int64]string{}, Server: maxpaytest.New(
		maxpaytest.WithBehavior(behavior),
		maxpaytest.WithLatency(pick(w.dice, 0, 100*time.Millisecond)),
		maxpaytest.WithTokenLifetime(pick(w.dice, time.Minute, 12*time.Hour)),
		maxpaytest.WithProvisioningDelay(upTo(w.dice, pick(w.dice, time.Second, longestProvisioning))),
		maxpaytest.WithTransferDelay(100*24*time.Hour),
	)}
	w.t.Cleanup(func() {
		m.Close()
		m.countTraffic()
	})
	m.shared = m.SeedAccount(maxpaytest.Account{ClientID: m.newOwner(), CurrencyCode: "ARS"}).ID

	t := traits{name: "maxpay", kinds: maxpayKinds, window: 24 * time.Hour, hasEnsure: true, storesFailures: behavior.StoreFailures}
	if behavior.DropExternalID {
		t.hidden = unnumberedKind
	}
	return m, t
}

func (m *maxpayAPI) newOwner() int64 {
	m.fixtures++
	return m.SeedClient(maxpaytest.Client{BusinessName: fixture, TaxID: fmt.Sprintf("33%09d", m.fixtures)}).ID
}

func (m *maxpayAPI) adopt(in *intent) {
	switch in.kind {
	case accountKind:
		in.owner = m.newOwner()
		m.owners[in.owner] = in.name()
	case numberedKind, unnumberedKind:
		if in.owner = m.shared; oneIn(m.w.dice, 3) { // one that is still provisioning
			account, err := m.Client().Accounts.Create(m.w.t.Context(), maxpay.AccountParams{ClientID: m.newOwner()})
			require.NoError(m.w.t, err)
			in.owner = account.ID
		}
	}
}

func (m *maxpayAPI) void(in *intent, r record) {
	var err error
	switch in.kind {
	case numberedKind, unnumberedKind:
		err = m.Client().Receivables.Disable(m.w.t.Context(), r.id)
	case transferKind:
		_, err = m.Client().Transfers.Cancel(m.w.t.Context(), r.id)
	default:
		return
	}
	require.NoError(m.w.t, err)
	m.Advance(time.Minute)
	m.w.event("record voided")
}

func taxID(in *intent) string { return fmt.Sprintf("30%09d", in.number) }

// receivableType differs by kind, so that the two can share external ids.
func receivableType(k kind) maxpay.ReceivableType {
	if k == numberedKind {
		return maxpay.Invoice
	}
	return maxpay.Debt
}

func legalNumber(in *intent) string {
	if in.kind == numberedKind {
		return fmt.Sprintf("0001-%08d", in.number)
	}
	return ""
}

// reference is an id that a body refers to: the right one, unless the body is invalid.
func reference(right int64, b body) int64 {
	if b == invalid {
		return missingID
	}
	return right
}

func describe(fields ...any) string { return fmt.Sprintf("%v", fields) }

// content leaves out names, which may change without making a record another.
func (m *maxpayAPI) content(in *intent, b body) string {
	switch in.kind {
	case clientKind, associateKind:
		return taxID(in)
	case accountKind:
		return describe(reference(in.owner, b))
	case transferKind:
		return describe(reference(maxpaytest.MainAccountID, b), in.cents(b), cbu)
	}
	return describe(in.owner, receivableType(in.kind), in.cents(b), legalNumber(in), reference(0, b))
}

func (m *maxpayAPI) ledger() map[string][]record {
	rows := map[string][]record{}
	add := func(name string, id int64, content, revision string, void bool) {
		n, _ := strconv.Atoi(revision)
		rows[name] = append(rows[name], record{id: id, content: content, revision: n, void: void})
	}
	for _, c := range m.Clients() {
		if c.BusinessName != fixture {
			add(nameOf(clientKind, c.ExternalID), c.ID, c.TaxID, "", false)
		}
	}
	for _, a := range m.Associates() {
		add(nameOf(associateKind, a.DocumentNumber), a.ID, a.TaxID, "", false)
	}
	for _, a := range m.Accounts() {
		if name, ok := m.owners[a.ClientID]; ok {
			add(name, a.ID, describe(a.ClientID), "", false)
		}
	}
	for _, r := range m.Receivables() {
		k := unnumberedKind
		if r.LegalNumber != "" {
			k = numberedKind
		}
		add(nameOf(k, r.ExternalID), r.ID, describe(r.AccountID, r.Type, int64(r.Amount), r.LegalNumber, r.ParentID), r.ExternalRoutingCode, r.Status == "DISABLED")
	}
	for _, t := range m.Transfers() {
		add(nameOf(transferKind, t.ExternalID), t.ID, describe(t.SourceAccountID, int64(t.Amount), t.Destination.CBUCVU), t.Destination.CounterParty.Name, t.Status == "CANCELLED")
	}
	return rows
}

func (m *maxpayAPI) connect(p *process) client {
	cfg := m.Config()
	cfg.HTTPClient, cfg.Journal = p.through(cfg.HTTPClient), p.journal()
	cfg.MaxAttempts, cfg.MinBackoff, cfg.MaxBackoff = p.maxAttempts, noBackoff, noBackoff
	sdk, err := maxpay.New(cfg)
	require.NoError(m.w.t, err)

	return func(ctx context.Context, c *call) (reply, error) {
		in, version, revision := c.intent, fmt.Sprint("v", c.body), strconv.Itoa(c.revision)
		amount, err := maxpay.AmountFromDecimal(decimal.New(in.cents(c.body), -2))
		if err != nil {
			return reply{}, err
		}
		switch in.kind {
		case clientKind:
			return send(ctx, c, sdk.Clients, maxpay.ClientParams{ExternalID: in.id(), BusinessName: version, TaxID: taxID(in)})
		case associateKind:
			params := maxpay.AssociateParams{Type: "DRIVER", Name: version, LastName: "Demo", TaxID: taxID(in), DocumentNumber: in.id(), Phone: "+5491100000000"}
			if c.body != invalid {
				params.Email = "driver@example.com"
			}
			return send(ctx, c, sdk.Associates, params)
		case accountKind:
			return send(ctx, c, sdk.Accounts, maxpay.AccountParams{ExternalID: in.id(), ClientID: reference(in.owner, c.body), AliasTemplate: version})
		case transferKind:
			return send(ctx, c, sdk.Transfers, maxpay.TransferParams{
				ExternalID: in.id(), SourceAccountID: reference(maxpaytest.MainAccountID, c.body), Amount: amount,
				Destination: maxpay.Destination{CBUCVU: cbu, CounterParty: maxpay.Payee{Name: revision}},
			})
		}
		return send(ctx, c, sdk.Receivables, maxpay.ReceivableParams{
			ExternalID: in.id(), AccountID: in.owner, Type: receivableType(in.kind), Amount: amount,
			LegalNumber: legalNumber(in), ParentID: reference(0, c.body), ExternalRoutingCode: revision,
		})
	}
}

type service[P any, R maxpay.Record] interface {
	Create(context.Context, P, ...maxpay.CallOption) (R, error)
	Ensure(context.Context, P, ...maxpay.CallOption) (R, bool, error)
}

// send returns, with an error, the record that the error names.
func send[P any, R maxpay.Record](ctx context.Context, c *call, s service[P, R], params P) (got reply, err error) {
	var stored R
	var created bool
	if c.ensure {
		stored, created, err = s.Ensure(ctx, params, maxpay.WithRevision(c.revision))
	} else {
		stored, err = s.Create(ctx, params, maxpay.WithRevision(c.revision))
	}
	if err == nil {
		got = replyOf(stored)
	} else if e, ok := errors.AsType[*maxpay.MismatchError](err); ok {
		got = replyOf(e.Stored)
	} else if e, ok := errors.AsType[*maxpay.DuplicatedLegalNumberError](err); ok {
		got.id = e.ExistingResourceID
	} else if e, ok := errors.AsType[*maxpay.AccountExistsError](err); ok {
		got.id = e.ExistingResourceID
	}
	got.created = created
	return got, err
}

func replyOf(stored maxpay.Record) reply {
	switch r := stored.(type) {
	case *maxpay.ClientRecord:
		return reply{id: r.ID, content: r.TaxID}
	case *maxpay.Associate:
		return reply{id: r.ID, content: r.TaxID}
	case *maxpay.Account:
		return reply{id: r.ID, content: describe(r.ClientID())}
	case *maxpay.Receivable:
		return reply{id: r.ID, content: describe(r.AccountID, r.Type, r.Amount.Cents(), r.LegalNumber, r.ParentID)}
	case *maxpay.Transfer:
		return reply{id: r.ID, content: describe(r.SourceAccountID, r.Amount.Cents(), r.Destination.CBUCVU)}
	}
	return reply{}
}
