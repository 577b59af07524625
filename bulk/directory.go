package bulk

import (
	"context"
	"iter"
	"maps"
	"net/http"
	"slices"
	"sync"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// fewLookups is how many look-ups are not worth a count to avoid.
const fewLookups = 2

// directory is the clients and accounts that the server has for some buyers.
type directory struct {
	accounts  map[int64]*maxpay.Account
	clients   map[buyerKey]*maxpay.ClientRecord
	taxpayers map[string]*taxpayer
}

// taxpayer is what the server has for one CUIT.
type taxpayer struct {
	accounts []*maxpay.Account // in pesos
	// branched says that the buyers tell its branches apart, so one that names none is the head office.
	branched bool
	// incomplete says that a list of its accounts or clients may lack rows.
	incomplete bool
}

func (dir directory) markIncomplete(taxIDs []string) {
	for _, taxID := range taxIDs {
		dir.taxpayers[taxID].incomplete = true
	}
}

// addClient keeps a client of one of the directory's taxpayers. The server takes a
// CUIT and a CUIL with one number for two clients: of those, it keeps the one that has an account.
func (dir directory) addClient(c *maxpay.ClientRecord) {
	t := dir.taxpayers[c.TaxID]
	if t == nil {
		return
	}
	ownsAccount := slices.ContainsFunc(t.accounts, func(a *maxpay.Account) bool { return a.ClientID() == c.ID })
	if ownsAccount || dir.clients[keyOfClient(c)] == nil {
		dir.clients[keyOfClient(c)] = c
	}
}

func (s *session) readDirectory(ctx context.Context, buyers []*buyer) directory {
	dir := s.readTaxpayers(ctx, buyers)
	// An account does not show its owner's branch, and a client may have no account.
	var needClients []string
	for taxID, t := range dir.taxpayers {
		if t.branched || len(t.accounts) == 0 {
			needClients = append(needClients, taxID)
		}
	}
	dir.markIncomplete(s.readClients(ctx, dir, needClients))
	return dir
}

// readTaxpayers returns a directory that has the buyers' accounts, and no clients yet.
func (s *session) readTaxpayers(ctx context.Context, buyers []*buyer) directory {
	dir := directory{clients: map[buyerKey]*maxpay.ClientRecord{}, taxpayers: map[string]*taxpayer{}}
	var accountIDs []int64
	for _, b := range buyers {
		if b.accountID != 0 {
			accountIDs = append(accountIDs, b.accountID)
			continue
		}
		if dir.taxpayers[b.taxID] == nil {
			dir.taxpayers[b.taxID] = new(taxpayer)
		}
		if b.branched {
			dir.taxpayers[b.taxID].branched = true
		}
	}

	var incompleteAccounts []string
	dir.accounts, incompleteAccounts = s.readAccounts(ctx, accountIDs, slices.Collect(maps.Keys(dir.taxpayers)))
	for _, id := range slices.Sorted(maps.Keys(dir.accounts)) {
		a := dir.accounts[id]
		if t := dir.taxpayers[a.ClientTaxID()]; t != nil && a.Currency == pesos {
			t.accounts = append(t.accounts, a)
		}
	}
	dir.markIncomplete(incompleteAccounts)
	return dir
}

// readAccounts returns the accounts that have the given ids or tax ids, and perhaps
// others. It also returns the tax ids that may have more.
func (s *session) readAccounts(ctx context.Context, ids []int64, taxIDs []string) (accounts map[int64]*maxpay.Account, incomplete []string) {
	accounts = map[int64]*maxpay.Account{}
	// In the order in which an account goes through them, so that one which moves on meanwhile is still seen.
	for _, status := range []maxpay.AccountStatus{maxpay.AccountProvisioning, maxpay.AccountActive, maxpay.AccountDisabled} {
		list := taxIDList[maxpay.Account]{
			count: func() (int, error) { return s.client.Accounts.Count(ctx, maxpay.AccountFilter{Status: status}) },
			rows: func(taxID string) iter.Seq2[*maxpay.Account, error] {
				return s.client.Accounts.List(ctx, maxpay.AccountFilter{Status: status, ClientTaxID: taxID, ExpandOwner: true})
			},
			keep:   func(a *maxpay.Account) { accounts[a.ID] = a },
			drains: status == maxpay.AccountProvisioning,
		}
		incomplete = append(incomplete, list.read(ctx, s, taxIDs, len(taxIDs)+len(ids))...)
	}

	var mu sync.Mutex
	unseen := slices.DeleteFunc(distinct(ids), func(id int64) bool { return accounts[id] != nil })
	inParallel(ctx, unseen, func(id int64) {
		a, err := s.client.Accounts.GetWithOwner(ctx, id)
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			accounts[id] = a
		} else if !isAbsent(err) {
			s.stop(err)
		}
	})
	return accounts, incomplete
}

// isAbsent reports whether err says that the company has no such record.
func isAbsent(err error) bool {
	return (hasStatus(err, http.StatusNotFound) || hasStatus(err, http.StatusForbidden)) && !isDenied(err) && !isFromProxy(err)
}

// readClients adds the clients of some tax ids to the directory, and returns the tax ids that may have more.
func (s *session) readClients(ctx context.Context, dir directory, taxIDs []string) (incomplete []string) {
	list := taxIDList[maxpay.ClientRecord]{
		count: func() (int, error) { return s.client.Clients.Count(ctx, maxpay.ClientFilter{}) },
		rows: func(taxID string) iter.Seq2[*maxpay.ClientRecord, error] {
			return s.client.Clients.List(ctx, maxpay.ClientFilter{TaxID: taxID})
		},
		keep: dir.addClient,
	}
	return list.read(ctx, s, taxIDs, len(taxIDs))
}

// taxIDList is a list that can be read whole, or for one tax id.
type taxIDList[T any] struct {
	count func() (int, error)
	rows  func(taxID string) iter.Seq2[*T, error]
	keep  func(*T)
	// drains says that rows leave the list as it is read, so it need not add up.
	drains bool
}

// read keeps the rows of the given tax ids, and returns those that may have more.
// It reads the list whole if that takes no more requests than so many look-ups.
func (l taxIDList[T]) read(ctx context.Context, s *session, taxIDs []string, lookups int) (incomplete []string) {
	var mu sync.Mutex
	readOne := func(taxID string) (complete bool) {
		for row, err := range l.rows(taxID) {
			if err != nil {
				s.stopOnError(ignoreIncomplete(err))
				return l.drains
			}
			mu.Lock()
			l.keep(row)
			mu.Unlock()
		}
		return true
	}

	if lookups > fewLookups {
		size := s.sizeOf(l.count())
		if size.isEmpty() {
			return nil
		}
		if size.fitsIn(lookups) {
			complete := readOne("")
			if complete {
				return nil
			}
		}
	}
	return readEach(ctx, taxIDs, readOne)
}
