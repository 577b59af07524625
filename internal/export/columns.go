package export

import (
	"cmp"
	"time"

	"github.com/shopspring/decimal"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/report"
)

func column[T any](name, title string, width int, value func(*T) report.Value) report.Column[row[T]] {
	return report.Column[row[T]]{Name: name, Title: title, Width: width, Value: func(r row[T]) report.Value { return value(r.record) }}
}

func text[T any](name, title string, width int, value func(*T) string) report.Column[row[T]] {
	return column(name, title, width, func(record *T) report.Value { return report.Text(value(record)) })
}

func id[T any](name, title string, value func(*T) int64) report.Column[row[T]] {
	return column(name, title, 21, func(record *T) report.Value { return report.Integer(value(record)) })
}

func money[T any](name, title string, value func(*T) maxpay.Amount) report.Column[row[T]] {
	return column(name, title, 21, func(record *T) report.Value { return report.Money(value(record).Decimal()) })
}

// signedAmount is the amount that the summary adds up.
func signedAmount[T any](cents func(*T) int64) report.Column[row[T]] {
	return column("signedAmount", "Importe", 21, func(record *T) report.Value { return report.Money(decimal.New(cents(record), -2)) })
}

func day[T any](name, title string, value func(*T) maxpay.Date) report.Column[row[T]] {
	return column(name, title, 17, func(record *T) report.Value { return report.Day(value(record)) })
}

func timestamp[T any](name, title string, value func(*T) time.Time) report.Column[row[T]] {
	return column(name, title, 19, func(record *T) report.Value { return report.Timestamp(value(record)) })
}

func enum[T any, E ~string](name, title string, spanish map[string]string, value func(*T) E) report.Column[row[T]] {
	return column(name, title, 24, func(record *T) report.Value { return word(spanish, string(value(record))) })
}

// word leaves as it is a word that the server has added.
func word(spanish map[string]string, english string) report.Value {
	return report.Translated(english, cmp.Or(spanish[english], english))
}

func partyTaxID[T any]() report.Column[row[T]] {
	return report.Column[row[T]]{Name: "taxId", Title: "CUIT", Width: 16, Value: func(r row[T]) report.Value { return report.Text(r.party.taxID) }}
}

func partyName[T any]() report.Column[row[T]] {
	return report.Column[row[T]]{Name: "businessName", Title: "Razón social", Width: 36, Value: func(r row[T]) report.Value { return report.Text(r.party.name) }}
}
