package bulk

import (
	"context"
	"slices"
	"sync"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// pageSize is the most rows that one request lists.
const pageSize = 200

// listSize is the length of a list, if the server gives one.
type listSize struct {
	rows  int
	known bool
}

func (n listSize) isEmpty() bool { return n.known && n.rows == 0 }

// fitsIn reports whether so many requests are enough to read the list.
func (n listSize) fitsIn(requests int) bool { return n.known && n.rows <= requests*pageSize }

// sizeOf takes the result of a Count.
func (s *session) sizeOf(rows int, err error) listSize {
	s.stopOnError(ignoreIncomplete(err))
	return listSize{rows, err == nil}
}

func (s *session) countReceivables(ctx context.Context, f maxpay.ReceivableFilter) listSize {
	return s.sizeOf(s.client.Receivables.Count(ctx, f))
}

// readNewestCreation reads the server's clock off its newest receivable. It is zero if there is none.
func (s *session) readNewestCreation(ctx context.Context) time.Time {
	for r, err := range s.client.Receivables.List(ctx, maxpay.ReceivableFilter{}) {
		if err == nil {
			return r.CreationDate
		}
		s.stopOnError(ignoreIncomplete(err))
	}
	return time.Time{}
}

// visitor is shown listed receivables, perhaps more than once but never two at a time. It returns false once it has seen enough.
type visitor func(*maxpay.Receivable) bool

// listCompany visits the company's receivables that pass a filter, and reports whether none was missed.
func (s *session) listCompany(ctx context.Context, f maxpay.ReceivableFilter, visit visitor) (complete bool) {
	for r, err := range s.client.Receivables.List(ctx, f) {
		if err != nil {
			s.stopOnError(ignoreIncomplete(err))
			return false
		}
		if !visit(r) {
			break
		}
	}
	return true
}

// listAccounts is listCompany for each of some accounts. It returns those whose list may lack rows.
func (s *session) listAccounts(ctx context.Context, f maxpay.ReceivableFilter, accountIDs []int64, visit visitor) (incomplete []int64) {
	var mu sync.Mutex
	return readEach(ctx, distinct(accountIDs), func(id int64) bool {
		ofAccount := f
		ofAccount.AccountID = id
		return s.listCompany(ctx, ofAccount, func(r *maxpay.Receivable) bool {
			mu.Lock()
			defer mu.Unlock()
			return visit(r)
		})
	})
}

// listCheapest is listAccounts, by way of the company's list if that takes fewer requests.
func (s *session) listCheapest(ctx context.Context, f maxpay.ReceivableFilter, accountIDs []int64, visit visitor) (incomplete []int64) {
	accountIDs = distinct(accountIDs)
	if len(accountIDs) == 0 {
		return nil
	}
	size := s.countReceivables(ctx, f)
	if size.isEmpty() {
		return nil
	}
	if size.fitsIn(max(len(accountIDs), shortList)) {
		complete := s.listCompany(ctx, f, visit)
		if complete {
			return nil
		}
	}
	return s.listAccounts(ctx, f, accountIDs, visit)
}

func distinct(ids []int64) []int64 { return slices.Compact(slices.Sorted(slices.Values(ids))) }
