package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// snapshot is all that is known of one account.
//
// Its parts are read in order. The books come first, so that the server is never
// older than they are. The documents come after the movements, so that an invoice
// that was there before a deposit is always seen with it.
type snapshot struct {
	account   *maxpay.Account
	entries   []Entry
	facts     []sqljournal.Fact
	movements []*maxpay.Movement
	documents []*maxpay.Receivable
	// clients is nil unless the account needs more than its owner.
	clients *directory
}

// readAccounts returns the accounts that have any of the statuses, by id.
func (r *Reconciler) readAccounts(ctx context.Context, statuses ...maxpay.AccountStatus) ([]*maxpay.Account, error) {
	var accounts []*maxpay.Account
	for _, status := range statuses {
		found, err := collect(r.client.Accounts.List(ctx, maxpay.AccountFilter{Status: status, ExpandOwner: true}))
		if err != nil {
			return nil, fmt.Errorf("reconcile: listing accounts: %w", err)
		}
		accounts = append(accounts, found...)
	}
	slices.SortFunc(accounts, func(a, b *maxpay.Account) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(accounts, func(a, b *maxpay.Account) bool { return a.ID == b.ID }), nil
}

func (r *Reconciler) readBooksAndMovements(ctx context.Context, account *maxpay.Account) (*snapshot, error) {
	s := &snapshot{account: account}
	stored, err := r.books.AccountEntries(ctx, account.ID)
	if err != nil {
		return nil, err
	}
	s.entries, err = decodeEntries(stored)
	if err != nil {
		return nil, err
	}
	s.facts, err = r.books.AccountFacts(ctx, account.ID)
	if err != nil {
		return nil, err
	}
	s.movements, err = collect(r.client.Accounts.Movements(ctx, account.ID, maxpay.MovementFilter{}))
	if err != nil {
		return nil, fmt.Errorf("listing movements: %w", err)
	}
	return s, nil
}

// readAccount reads one account by itself. clients narrows the list of clients, if it needs one.
func (r *Reconciler) readAccount(ctx context.Context, account *maxpay.Account, clients maxpay.ClientFilter) (*snapshot, error) {
	s, err := r.readBooksAndMovements(ctx, account)
	if err != nil {
		return nil, err
	}
	return s, r.readDocuments(ctx, []*snapshot{s}, maxpay.ReceivableFilter{AccountID: account.ID}, clients)
}

// readDocuments completes the snapshots from one list of documents and, if any needs it, one of clients.
func (r *Reconciler) readDocuments(ctx context.Context, snapshots []*snapshot, documents maxpay.ReceivableFilter, clients maxpay.ClientFilter) error {
	byAccount := make(map[int64]*snapshot, len(snapshots))
	for _, s := range snapshots {
		byAccount[s.account.ID] = s
	}
	for document, err := range r.client.Receivables.List(ctx, documents) {
		if err != nil {
			return fmt.Errorf("listing receivables: %w", err)
		}
		if s := byAccount[document.AccountID]; s != nil {
			s.documents = append(s.documents, document)
		}
	}

	if !slices.ContainsFunc(snapshots, (*snapshot).needsClients) {
		return nil
	}
	records, err := collect(r.client.Clients.List(ctx, clients))
	if err != nil {
		return fmt.Errorf("listing clients: %w", err)
	}
	if clients.TaxID != "" {
		records, err = r.addOnlyDebtor(ctx, records, snapshots[0])
		if err != nil {
			return fmt.Errorf("reading a client: %w", err)
		}
	}
	known := newDirectory(records)
	known.onlyTaxID = clients.TaxID
	for _, s := range snapshots {
		s.clients = known
	}
	return nil
}

// addOnlyDebtor adds the client of an account that is not shared, whom anyone may pay for.
func (r *Reconciler) addOnlyDebtor(ctx context.Context, clients []*maxpay.ClientRecord, s *snapshot) ([]*maxpay.ClientRecord, error) {
	debtors := map[int64]bool{}
	for _, d := range s.documents {
		if d.ClientID != 0 && d.Type.Sign() > 0 && d.Status != maxpay.ReceivableDisabled {
			debtors[d.ClientID] = true
		}
	}
	ids := slices.Collect(maps.Keys(debtors))
	if len(ids) != 1 || slices.ContainsFunc(clients, func(c *maxpay.ClientRecord) bool { return c.ID == ids[0] }) {
		return clients, nil
	}
	client, err := r.client.Clients.Get(ctx, ids[0])
	return append(clients, client), err
}

// readRetentions finds, for a run of one account, what a run of the company has from its list of documents.
// It makes no request unless one of the account's customers has a certificate.
func (j *job) readRetentions(ctx context.Context, s *snapshot) error {
	var dates []maxpay.Date
	for _, taxID := range s.customerTaxIDs() {
		for _, c := range j.certificatesByTaxID[taxID] {
			dates = append(dates, c.Date)
		}
	}
	if len(dates) == 0 {
		return nil
	}
	documents, err := collect(j.client.Receivables.List(ctx, maxpay.ReceivableFilter{
		FromIssueDate: slices.MinFunc(dates, maxpay.Date.Cmp).AddDays(-certificateDays),
	}))
	if err != nil {
		return fmt.Errorf("listing retentions: %w", err)
	}
	j.retentions.add(documents)
	return nil
}

// customerTaxIDs returns the CUITs of the account's owner and of its documents' clients, each once.
func (s *snapshot) customerTaxIDs() []string {
	taxIDs := []string{newCustomer(s.account.ClientTaxID(), "").TaxID}
	for _, d := range s.documents {
		taxIDs = append(taxIDs, s.clients.client(d.ClientID).TaxID)
	}
	slices.Sort(taxIDs)
	return slices.Compact(taxIDs)
}

func (s *snapshot) needsClients() bool {
	if s.account.ClientTaxID() == "" {
		return len(s.documents)+len(s.movements) > 0
	}
	return slices.ContainsFunc(s.documents, func(d *maxpay.Receivable) bool {
		return d.ClientID != 0 && d.ClientID != s.account.ClientID()
	})
}

func collect[T any](rows iter.Seq2[*T, error]) ([]*T, error) {
	var all []*T
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, nil
}
