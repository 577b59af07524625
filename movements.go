package maxpay

import (
	"time"

	"github.com/maxpaygo/maxpay-go/internal/wire"
)

// MovementType is a movement's direction.
type MovementType string

// Money comes in as a credit.
const (
	MovementCredit MovementType = "CREDIT"
	MovementDebit  MovementType = "DEBIT"
)

// OperationType is what caused a movement.
type OperationType string

// The documented causes of a movement.
const (
	OperationDeposit             OperationType = "DEPOSIT"
	OperationWithdraw            OperationType = "WITHDRAW"
	OperationTaxCredit           OperationType = "TAX_CREDIT"
	OperationTaxDebit            OperationType = "TAX_DEBIT"
	OperationTaxAdjustmentCredit OperationType = "TAX_ADJUSTMENT_CREDIT"
	OperationTaxAdjustmentDebit  OperationType = "TAX_ADJUSTMENT_DEBIT"
	OperationRollback            OperationType = "ROLLBACK"
)

// Movement is money that entered or left an account. The server never matches
// a deposit to a receivable: that is the ERP's job.
type Movement struct {
	ID int64 `json:"id"`
	// AccountID is the receivable account.
	AccountID          int64         `json:"receivableAccountId,omitzero"`
	Amount             Amount        `json:"amount"`
	Currency           string        `json:"currencyCode"`
	Type               MovementType  `json:"movementType"`
	Operation          OperationType `json:"operationType"`
	MovementDate       time.Time     `json:"movementDate,omitzero"`
	BalanceAfter       Amount        `json:"balanceAfter"`
	Detail             string        `json:"detail,omitzero"`
	CounterParty       CounterParty  `json:"counterParty,omitzero"`
	LinkedReceivableID int64         `json:"linkedReceivableId,omitzero"`
	LinkedSettlementID int64         `json:"linkedSettlementId,omitzero"`
	OriginalMovementID int64         `json:"originalMovementId,omitzero"`
	RollbackMovementID int64         `json:"rollbackMovementId,omitzero"`
	CreationDate       time.Time     `json:"creationDate,omitzero"`
}

func (m *Movement) recordID() int64 { return m.ID }

// CounterParty is the other side of a movement.
type CounterParty struct {
	Name        string `json:"name"`
	TaxID       string `json:"taxId"`
	RoutingCode string `json:"routingCode"`
	// RoutingType says what RoutingCode is, such as CBU.
	RoutingType string `json:"routingType"`
}

// MovementFilter narrows a list of movements.
type MovementFilter struct {
	// FromDate and ToDate bound MovementDate, and are inclusive.
	FromDate, ToDate time.Time
	Type             MovementType
	Operation        OperationType
	// MinAmount and MaxAmount are absolute values.
	MinAmount, MaxAmount Amount
	CounterPartyTaxID    string
	LinkedReceivableID   int64
	UnsettledOnly        bool
	// Sort is movementDate, -movementDate (the default), amount or -amount.
	Sort string
}

func (f MovementFilter) query() wire.Query {
	return wire.Query{
		"fromDate": wire.Time(f.FromDate), "toDate": wire.Time(f.ToDate),
		"movementType": string(f.Type), "operationType": string(f.Operation),
		"minAmount": wire.If(!f.MinAmount.IsZero(), f.MinAmount.String()), "maxAmount": wire.If(!f.MaxAmount.IsZero(), f.MaxAmount.String()),
		"counterPartyTaxId": f.CounterPartyTaxID, "linkedReceivableId": wire.ID(f.LinkedReceivableID),
		"unsettledOnly": wire.If(f.UnsettledOnly, "true"), "sort": f.Sort,
	}
}
