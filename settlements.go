package maxpay

import (
	"context"
	"encoding/json"
	"iter"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/rest"
)

// SettlementService is /settlements. They are read-only.
type SettlementService struct {
	c *Client
}

// SettlementStatus is a settlement's state.
type SettlementStatus string

// The states of a settlement.
const (
	SettlementScheduled  SettlementStatus = "SCHEDULED"
	SettlementProcessing SettlementStatus = "PROCESSING"
	SettlementSettled    SettlementStatus = "SETTLED"
	SettlementFailed     SettlementStatus = "FAILED"
)

// Settlement moves what a receivable account collected to a current account, usually once a day.
type Settlement struct {
	ID         int64             `json:"id"`
	CycleDate  Date              `json:"cycleDate,omitzero"`
	Status     SettlementStatus  `json:"status"`
	SettledAt  time.Time         `json:"settledAt,omitzero"`
	Currency   string            `json:"currencyCode"`
	ItemsCount int               `json:"itemsCount"`
	Summary    SettlementSummary `json:"summary"`
	Source     struct {
		AccountID int64 `json:"receivableAccountId"`
	} `json:"source"`
	Destination struct {
		CurrentAccountID int64              `json:"currentAccountId"`
		Type             CurrentAccountType `json:"accountType"`
	} `json:"destination"`
	CreationDate time.Time `json:"creationDate,omitzero"`
}

func (s *Settlement) recordID() int64 { return s.ID }

// SettlementSummary is a settlement's figures. How NetAmount follows from the others is not documented.
type SettlementSummary struct {
	ReceivablesSettled struct {
		Count  int    `json:"count"`
		Amount Amount `json:"amount"`
	} `json:"receivablesSettled"`
	CollectedAmount Amount `json:"collectedAmount"`
	// Difference is collected less invoiced, with its sign.
	Difference      Amount               `json:"difference"`
	NetAmount       Amount               `json:"netAmount"`
	ByPaymentMethod []PaymentMethodTotal `json:"byPaymentMethod"`
	Fees            []Fee                `json:"fees"`
}

// PaymentMethodTotal is what came in by one method, such as CVU, CASH or CVU_TAX.
type PaymentMethodTotal struct {
	Method string `json:"method"`
	Amount Amount `json:"amount"`
	Count  int    `json:"count"`
}

// Fee is a deduction, such as PROCESSING_FEE, TAX_IIBB or TAX_IVA.
type Fee struct {
	Type        string `json:"type"`
	Amount      Amount `json:"amount"`
	Description string `json:"description"`
}

// List is GET /settlements.
func (s *SettlementService) List(ctx context.Context) iter.Seq2[*Settlement, error] {
	return resource[Settlement](s.c).List(ctx, rest.Filter[Settlement]{})
}

// Get is GET /settlements/{id}.
func (s *SettlementService) Get(ctx context.Context, id int64) (*Settlement, error) {
	return resource[Settlement](s.c).Get(ctx, id, nil)
}

// Items is GET /settlements/{id}/items. Its rows are not documented.
func (s *SettlementService) Items(ctx context.Context, id int64) iter.Seq2[json.RawMessage, error] {
	return resource[Settlement](s.c).ListRaw(ctx, id, "/items")
}
