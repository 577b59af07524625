package maxpay_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
)

func BenchmarkValues(b *testing.B) {
	amount, date := maxpay.MustParseAmount("45000.50"), maxpay.MustParseDate("2026-05-30")
	amountText, longAmountText, dateText := []byte("45000.50"), []byte("9999999999999999.99"), []byte("2026-05-30")
	var midnight any = date.Time(time.UTC)
	for _, method := range []struct {
		name string
		call func() error
	}{
		{"Amount.Add", func() error { return errorOf(amount.Add(amount)) }},
		{"Amount.Sub", func() error { return errorOf(amount.Sub(amount)) }},
		{"Amount.MarshalText", func() error { return errorOf(amount.MarshalText()) }},
		{"Amount.UnmarshalText", func() error { return new(maxpay.Amount).UnmarshalText(amountText) }},
		{"Amount.UnmarshalText of 18 digits", func() error { return new(maxpay.Amount).UnmarshalText(longAmountText) }},
		{"Amount.Value", func() error { return errorOf(amount.Value()) }},
		{"Amount.Scan", func() error { return new(maxpay.Amount).Scan("45000.50") }},
		{"ParseDate", func() error { return errorOf(maxpay.ParseDate("2026-05-30")) }},
		{"Date.MarshalText", func() error { return errorOf(date.MarshalText()) }},
		{"Date.UnmarshalText", func() error { return new(maxpay.Date).UnmarshalText(dateText) }},
		{"Date.Value", func() error { return errorOf(date.Value()) }},
		{"Date.Scan", func() error { return new(maxpay.Date).Scan(midnight) }},
	} {
		b.Run(method.name, func(b *testing.B) {
			b.ReportAllocs()
			var err error
			for b.Loop() {
				err = method.call()
			}
			require.NoError(b, err)
		})
	}
}

func errorOf[T any](_ T, err error) error { return err }
