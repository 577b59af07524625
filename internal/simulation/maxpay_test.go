package simulation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

const (
	clientKind        kind = "client"
	associateKind     kind = "associate"
	accountKind       kind = "account"
	numberedKind      kind = "receivable with a legal number"
	numberedLaterKind kind = "receivable that gains one"
	unnumberedKind    kind = "receivable with none"
	transferKind      kind = "transfer"

	longestProvisioning = 2 * time.Minute
	missingID           = 999_999
	// fixture marks the clients that the world itself makes.
	fixture = "fixture"
	cbu     = "0000003100010000000001"
)

// The kinds with no business key have more ways to go wrong, and come up more often.
var maxpayKinds = []kind{
	clientKind, associateKind, accountKind,
	numberedKind, numberedKind, numberedLaterKind, numberedLaterKind, unnumberedKind, unnumberedKind, transferKind, transferKind,
}

type maxpayAPI struct {
	*maxpaytest.Server
	w             *world
	behavior      maxpaytest.Behavior
	fixtures      int
	shared        int64 // an active account
	fillerAccount int64
	// owners names the intent for each client that is to get an account.
	owners map[int64]string
	// invoices names the intent for each external id and legal number of an invoice.
	invoices map[string]string
}

func newMaxpay(w *world) (api, traits) {
	behavior := maxpaytest.RandomBehavior(w.dice)
	w.note(text(fmt.Sprintf("%+v", behavior)))
	m := &maxpayAPI{w: w, behavior: behavior, owners: map[int64]string{}, invoices: map[string]string{}, Server: maxpaytest.New(
		maxpaytest.WithBehavior(behavior),
		maxpaytest.WithLatency(pick(w.dice, 0, 100*time.Millisecond)),
		maxpaytest.WithTokenLifetime(pick(w.dice, time.Minute, 12*time.Hour)),
		maxpaytest.WithProvisioningDelay(upTo(w.dice, pick(w.dice, time.Second, longestProvisioning))),
		maxpaytest.WithBatchSpeed(pick(w.dice, 0, 5.0)),
		maxpaytest.WithTransferDelay(100*24*time.Hour),
	)}
	w.t.Cleanup(func() {
		m.Close()
		m.countTraffic()
	})
	m.shared = m.SeedAccount(maxpaytest.Account{ClientID: m.newOwner(), CurrencyCode: "ARS"}).ID
	m.fillerAccount = m.SeedAccount(maxpaytest.Account{ClientID: m.newOwner(), CurrencyCode: "ARS"}).ID

	return m, traits{
		name: "maxpay", kinds: maxpayKinds, window: 24 * time.Hour, hasEnsure: true,
		storesFailures: behavior.StoreFailures, dropsIDs: behavior.DropExternalID,
	}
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
	case numberedKind, numberedLaterKind, unnumberedKind:
		m.adoptReceivable(in)
	}
}

func (m *maxpayAPI) adoptReceivable(in *intent) {
	dice := m.w.dice
	in.owner, in.hasNumber = m.shared, in.kind == numberedKind
	if oneIn(dice, 3) { // one that is still provisioning
		account, err := m.Client().Accounts.Create(m.w.t.Context(), maxpay.AccountParams{ClientID: m.newOwner()})
		require.NoError(m.w.t, err)
		in.owner = account.ID
	}
	if !oneIn(dice, 4) {
		in.issueDate = m.Now().AddDate(0, 0, pick(dice, -40, 0, 0, 20))
	}
	if in.kind.isInvoice() {
		for _, name := range append(spellings(in), in.id()) {
			m.invoices[name] = in.name()
		}
	}
}

func (m *maxpayAPI) void(in *intent, r record) {
	var err error
	switch in.kind {
	case numberedKind, numberedLaterKind, unnumberedKind:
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
	if k.isInvoice() {
		return maxpay.Invoice
	}
	return maxpay.Debt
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
	return describe(in.owner, receivableType(in.kind), in.cents(b), reference(0, b))
}

func (m *maxpayAPI) ledger() map[string][]record {
	rows := map[string][]record{}
	add := func(name string, r record) { rows[name] = append(rows[name], r) }
	for _, c := range m.Clients() {
		if c.BusinessName != fixture {
			add(nameOf(clientKind, c.ExternalID), record{id: c.ID, content: c.TaxID, showsID: true})
		}
	}
	for _, a := range m.Associates() {
		add(nameOf(associateKind, a.DocumentNumber), record{id: a.ID, content: a.TaxID, showsID: true})
	}
	for _, a := range m.Accounts() {
		if name, ok := m.owners[a.ClientID]; ok {
			add(name, record{id: a.ID, content: describe(a.ClientID), showsID: true})
		}
	}
	for _, r := range m.Receivables() {
		if r.AccountID == m.fillerAccount {
			continue
		}
		name := nameOf(unnumberedKind, r.ExternalID)
		if r.Type == string(maxpay.Invoice) {
			name = m.invoices[cmp.Or(r.ExternalID, r.LegalNumber)]
		}
		add(name, record{
			id: r.ID, content: describe(r.AccountID, r.Type, int64(r.Amount), r.ParentID), cents: int64(r.Amount),
			legalNumber: r.LegalNumber, showsID: r.ExternalID != "" && !m.behavior.DropExternalID,
			revision: len(r.ExternalRoutingCode), void: r.Status == "DISABLED",
		})
	}
	for _, t := range m.Transfers() {
		add(nameOf(transferKind, t.ExternalID), record{
			id: t.ID, content: describe(t.SourceAccountID, int64(t.Amount), t.Destination.CBUCVU), showsID: true,
			revision: len(t.Destination.CounterParty.Name), void: t.Status == "CANCELLED",
		})
	}
	return rows
}

func (m *maxpayAPI) connect(p *process) client {
	cfg := m.Config()
	cfg.HTTPClient, cfg.Journal, cfg.Now = p.through(cfg.HTTPClient), p.journal(), p.now
	cfg.MaxAttempts, cfg.MinBackoff, cfg.MaxBackoff = p.maxAttempts, noBackoff, noBackoff
	if p.followsRotation {
		cfg.ClientID, cfg.ClientSecret = "", ""
		cfg.Credentials = func(context.Context) (maxpay.Credentials, error) {
			id, secret := m.Credentials()
			return maxpay.Credentials{ClientID: id, ClientSecret: secret}, nil
		}
	}
	sdk, err := maxpay.New(cfg)
	require.NoError(m.w.t, err)

	return func(ctx context.Context, c *call) (reply, error) {
		in, version := c.intent, fmt.Sprint("v", c.body)
		// Revision 0 adds nothing to the body, which may then be the same as an upload's.
		revision := strings.Repeat("r", c.revision)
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
		params := maxpay.ReceivableParams{
			AccountID: in.owner, Type: receivableType(in.kind), Amount: amount,
			LegalNumber: c.legalNumber, ParentID: reference(0, c.body), ExternalRoutingCode: revision,
		}
		if c.withID {
			params.ExternalID = in.id()
		}
		if !in.issueDate.IsZero() {
			params.IssueDate = maxpay.DateOf(in.issueDate)
		}
		if c.method == upload {
			return m.uploadOne(ctx, sdk, c, params)
		}
		return send(ctx, c, sdk.Receivables, params)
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
	if c.method == ensure {
		stored, created, err = s.Ensure(ctx, params, maxpay.WithRevision(c.revision))
	} else {
		stored, err = s.Create(ctx, params, maxpay.WithRevision(c.revision))
	}
	if err == nil {
		got = replyOf(stored)
	} else if e, ok := errors.AsType[*maxpay.MismatchError](err); ok {
		got = replyOf(e.Stored)
	} else if e, ok := errors.AsType[*maxpay.DuplicateError](err); ok {
		got.duplicates = e.IDs
	} else if e, ok := errors.AsType[*maxpay.IdempotencyKeyReuseError](err); ok {
		got.id = e.ExistingResourceID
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
		return reply{id: r.ID, content: describe(r.AccountID, r.Type, r.Amount.Cents(), r.ParentID)}
	case *maxpay.Transfer:
		return reply{id: r.ID, content: describe(r.SourceAccountID, r.Amount.Cents(), r.Destination.CBUCVU)}
	}
	return reply{}
}
