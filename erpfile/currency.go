package erpfile

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/shopspring/decimal"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// arcaCurrency matches ARCA's codes for currencies other than pesos and dollars, such as 060 for euros.
var arcaCurrency = regexp.MustCompile(`^0(0[2-9]|[1-9]\d)$`)

// readExchangeRate rejects a row in another currency unless it can be converted, and then keeps its rate.
func (r *rowReader) readExchangeRate() {
	doc := r.doc
	if doc.Currency == table.Pesos || doc.Amount.IsZero() || r.reported(fieldCurrency) {
		return
	}
	currencyField := fieldCurrency
	if r.Text(fieldCurrency) != doc.Currency && table.ISOCurrency(r.Text(fieldCurrency)) != doc.Currency {
		currencyField = fieldAmount
	}
	rate, err := r.Number(r.Cell(fieldExchangeRate))
	switch {
	case !r.convertCurrency:
		r.report(currencyField, foreignCurrency)
	case table.ISOCurrency(doc.Currency) == "" && !arcaCurrency.MatchString(doc.Currency):
		r.report(currencyField, unknownCurrency) // It may be a name for pesos, beside the day's rate for dollars.
	case table.HasAny(table.Words(r.header.Name(fieldAmount)), "pesos ars local"):
		r.report(currencyField, alreadyInPesos)
	case table.Fold(r.header.Name(fieldCurrency)) == "monedaoriginal" && !r.header.Chosen(fieldCurrency):
		r.report(currencyField, mayBeInPesos)
	case err != nil, !isExchangeRate(rate, doc.Currency):
		r.report(fieldExchangeRate, badExchangeRate)
	default:
		r.exchangeRate = rate
	}
}

// isExchangeRate rules out the 1 that programs write for no rate, and the dollars for one peso that some give instead.
func isExchangeRate(rate decimal.Decimal, currency string) bool {
	one := decimal.NewFromInt(1)
	mayBeBelowPeso := currency == "PYG" || currency == "CLP"
	return rate.GreaterThan(one) || mayBeBelowPeso && rate.IsPositive() && !rate.Equal(one)
}

// convert puts a document in pesos, to the nearest centavo. Its description keeps what was invoiced.
func convert(doc *bulk.Document, rate decimal.Decimal) {
	if doc.Skip != nil || doc.Reject != nil {
		return
	}
	pesos, err := maxpay.AmountFromDecimal(doc.Amount.Decimal().Mul(rate).Round(2))
	if err != nil {
		doc.Reject = atLine(*tooLargeInPesos, doc.Line)
		return
	}
	original := fmt.Sprintf("%s %s, tipo de cambio %s", doc.Currency, doc.Amount.Abs(), rate)
	if doc.Description != "" {
		original = doc.Description + " (" + original + ")"
	}
	doc.Amount, doc.Currency, doc.Description = pesos, table.Pesos, original
}

// checkPesos reports an amount that its header, its cell or the currency's column shows to be in another currency.
func (r *rowReader) checkPesos(amount *table.Field, problem *outcome.Reason) {
	shown := cmp.Or(table.ForeignCurrencyIn(r.header.Name(amount)), r.Cell(amount).Currency(), table.Pesos)
	if shown != table.Pesos {
		r.report(amount, problem)
	}
	if named := r.Text(fieldCurrency); named != "" && table.ISOCurrency(named) != table.Pesos {
		r.report(fieldCurrency, problem)
	}
}
