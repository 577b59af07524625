package export

import (
	"context"
	"iter"
	"sync"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/paging"
	"github.com/maxpaygo/maxpay-go/report"
)

type movement = maxpay.Movement

var (
	directions = map[string]string{"CREDIT": "Crédito", "DEBIT": "Débito"}
	operations = map[string]string{
		"DEPOSIT": "Depósito", "WITHDRAW": "Retiro", "TAX_CREDIT": "Crédito de impuesto", "TAX_DEBIT": "Débito de impuesto",
		"TAX_ADJUSTMENT_CREDIT": "Ajuste de impuesto a favor", "TAX_ADJUSTMENT_DEBIT": "Ajuste de impuesto en contra", "ROLLBACK": "Reversión",
	}
)

var movements = listing[movement]{
	name: "movements", title: "Movimientos",
	dates:  []DateField{Moved},
	groups: operations, groupTitle: "Operación", amountTitle: "Importe",
	read: readMovements,
	describe: func(m *movement) facts {
		dates := map[DateField]maxpay.Date{Moved: dayOf(m.MovementDate)}
		return facts{dates: dates, group: string(m.Operation), currency: m.Currency, cents: movedCents(m)}
	},
	columns: []report.Column[row[movement]]{
		id("movementId", "ID en Max Pay", func(m *movement) int64 { return m.ID }),
		timestamp("movementDate", "Fecha", func(m *movement) time.Time { return m.MovementDate }),
		partyTaxID[movement](),
		partyName[movement](),
		enum("movementType", "Sentido", directions, func(m *movement) maxpay.MovementType { return m.Type }),
		enum("operationType", "Operación", operations, func(m *movement) maxpay.OperationType { return m.Operation }),
		money("amount", "", func(m *movement) maxpay.Amount { return m.Amount }),
		signedAmount(movedCents),
		text("currencyCode", "Moneda", 13, func(m *movement) string { return m.Currency }),
		money("balanceAfter", "Saldo", func(m *movement) maxpay.Amount { return m.BalanceAfter }),
		text("detail", "Detalle", 40, func(m *movement) string { return m.Detail }),
		text("counterPartyTaxId", "CUIT de la contraparte", 26, func(m *movement) string { return m.CounterParty.TaxID }),
		text("counterPartyName", "Contraparte", 36, func(m *movement) string { return m.CounterParty.Name }),
		text("counterPartyRoutingCode", "CBU o CVU de la contraparte", 32, func(m *movement) string { return m.CounterParty.RoutingCode }),
		id("receivableAccountId", "ID de cuenta", func(m *movement) int64 { return m.AccountID }),
		id("linkedReceivableId", "ID de comprobante", func(m *movement) int64 { return m.LinkedReceivableID }),
		id("linkedSettlementId", "ID de liquidación", func(m *movement) int64 { return m.LinkedSettlementID }),
		id("originalMovementId", "Revierte a", func(m *movement) int64 { return m.OriginalMovementID }),
		id("rollbackMovementId", "Revertido por", func(m *movement) int64 { return m.RollbackMovementID }),
	},
}

func movedCents(m *movement) int64 {
	if m.Type == maxpay.MovementDebit {
		return -m.Amount.Abs().Cents()
	}
	return m.Amount.Cents()
}

// readMovements goes through the accounts, since Max Pay has no list of a company's movements.
func readMovements(ctx context.Context, c *maxpay.Client, f Filter) iter.Seq2[row[movement], error] {
	d, err := readDirectory(ctx, c, f.TaxID)
	if err != nil {
		return failed[row[movement]](err)
	}
	var query maxpay.MovementFilter
	query.FromDate, query.ToDate = f.instants()
	return withParty(movementsOf(ctx, c, d.listed, query), func(m *movement) (party, error) {
		return d.accounts[m.AccountID].party, nil
	})
}

const accountsAtOnce = 16

type movementOrError struct {
	movement *movement
	err      error
}

// movementsOf yields one account after another, and reads the next ones meanwhile.
func movementsOf(ctx context.Context, c *maxpay.Client, accountIDs []int64, query maxpay.MovementFilter) iter.Seq2[*movement, error] {
	return func(yield func(*movement, error) bool) {
		var reading sync.WaitGroup
		defer reading.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		var queue []chan movementOrError
		for waiting := accountIDs; len(waiting)+len(queue) > 0; queue = queue[1:] {
			for ; len(waiting) > 0 && len(queue) < accountsAtOnce; waiting = waiting[1:] {
				accountID, out := waiting[0], make(chan movementOrError, paging.PageSize)
				queue = append(queue, out)
				reading.Go(func() { sendMovements(ctx, c, accountID, query, out) })
			}
			for next := range queue[0] {
				if !yield(next.movement, next.err) || next.err != nil {
					return
				}
			}
			if ctx.Err() != nil { // the account's reader may have left without a word
				yield(nil, ctx.Err())
				return
			}
		}
	}
}

func sendMovements(ctx context.Context, c *maxpay.Client, accountID int64, query maxpay.MovementFilter, out chan<- movementOrError) {
	defer close(out)
	for m, err := range c.Accounts.Movements(ctx, accountID, query) {
		if err == nil {
			m.AccountID = accountID // a reply may leave it out
		}
		select {
		case out <- movementOrError{m, err}:
		case <-ctx.Done():
			return
		}
	}
}
