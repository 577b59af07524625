package maxpay

import (
	"context"
	"encoding/json"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/rest"
	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// CurrentAccountService is /current-accounts: the company's own accounts. They are read-only.
type CurrentAccountService struct {
	c *Client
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
		ids[i] = strconv.FormatInt(id, 10)
		wanted[id] = true
	}
	return resource[CurrentAccount](s.c).List(ctx, rest.Filter[CurrentAccount]{
		Query: wire.Query{"accountType": string(f.Type), "status": string(f.Status), "ids": strings.Join(ids, ",")},
		Keep: func(a *CurrentAccount) bool {
			return wire.Passes(f.Type, a.Type) && wire.Passes(f.Status, a.Status) && (len(wanted) == 0 || wanted[a.ID])
		},
	})
}

// Get is GET /current-accounts/{id}.
func (s *CurrentAccountService) Get(ctx context.Context, id int64) (*CurrentAccount, error) {
	return resource[CurrentAccount](s.c).Get(ctx, id, nil)
}

// Balances is GET /current-accounts/{id}/balances. Its shape is not documented.
func (s *CurrentAccountService) Balances(ctx context.Context, id int64) (json.RawMessage, error) {
	if err := check.ID("id", id); err != nil {
		return nil, err
	}
	return s.c.api.GetRaw(ctx, resource[CurrentAccount](s.c).PathOf(id, "/balances"))
}

// Movements is GET /current-accounts/{id}/movements.
func (s *CurrentAccountService) Movements(ctx context.Context, id int64) iter.Seq2[*Movement, error] {
	return rest.ListUnder(ctx, resource[Movement](s.c), resource[CurrentAccount](s.c), id, nil)
}
