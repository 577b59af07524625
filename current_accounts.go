package maxpay

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
)

// CurrentAccountService is /current-accounts: the company's own accounts. They are read-only.
type CurrentAccountService struct {
	col collection[CurrentAccount, *CurrentAccount]
}

// CurrentAccountType is a current account's rank.
type CurrentAccountType string

// The types of current account.
const (
	MainAccount CurrentAccountType = "MAIN"
	SubAccount  CurrentAccountType = "SUB"
)

// CurrentAccount receives settlements, and is the source of transfers.
type CurrentAccount struct {
	ID                 int64              `json:"id"`
	Type               CurrentAccountType `json:"accountType"`
	CVU                string             `json:"cvu"`
	Alias              string             `json:"alias"`
	Currency           string             `json:"currencyCode"`
	Status             AccountStatus      `json:"status"`
	LastSettlementDate time.Time          `json:"lastSettlementDate,omitzero"`
	CreationDate       time.Time          `json:"creationDate,omitzero"`
	ModificationDate   time.Time          `json:"modificationDate,omitzero"`
}

func (a *CurrentAccount) recordID() int64 { return a.ID }

// CurrentAccountFilter narrows a list of current accounts.
type CurrentAccountFilter struct {
	Type   CurrentAccountType
	Status AccountStatus
	IDs    []int64
}

// List is GET /current-accounts.
func (s *CurrentAccountService) List(ctx context.Context, f CurrentAccountFilter) iter.Seq2[*CurrentAccount, error] {
	ids, wanted := make([]string, len(f.IDs)), map[int64]bool{}
	for i, id := range f.IDs {
		ids[i], wanted[id] = strconv.FormatInt(id, 10), true
	}
	return list(ctx, s.col.c, listing[CurrentAccount]{
		path:  s.col.path,
		query: query{"accountType": string(f.Type), "status": string(f.Status), "ids": strings.Join(ids, ",")},
		keep: func(a *CurrentAccount) bool {
			return matches(f.Type, a.Type) && matches(f.Status, a.Status) && (len(wanted) == 0 || wanted[a.ID])
		},
	})
}

// Get is GET /current-accounts/{id}.
func (s *CurrentAccountService) Get(ctx context.Context, id int64) (*CurrentAccount, error) {
	return s.col.get(ctx, id, nil)
}

// Balances is GET /current-accounts/{id}/balances. Its shape is not documented.
func (s *CurrentAccountService) Balances(ctx context.Context, id int64) (json.RawMessage, error) {
	if err := checkID("id", id); err != nil {
		return nil, err
	}
	return s.col.c.raw(ctx, idem.Request{Method: http.MethodGet, Path: s.col.at(id, "/balances")})
}

// Movements is GET /current-accounts/{id}/movements.
func (s *CurrentAccountService) Movements(ctx context.Context, id int64) iter.Seq2[*Movement, error] {
	return listUnder[Movement](ctx, &s.col, id, "/movements", nil)
}
