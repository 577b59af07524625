package main

import (
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/option"
)

// flagOf has the flag that sets each option which a library's message may name.
var flagOf = map[option.Name]string{
	option.Columns:   "--column",
	option.Decimal:   "--decimal",
	option.DateOrder: "--date-order",
	option.Sheet:     "--sheet",

	option.ConvertCurrency:  "--convert-currency",
	option.CreditNoteParent: "--credit-note-parent",

	option.Run:         "--run",
	option.From:        "--from",
	option.AllowRepeat: "--allow-repeat",
	option.RetryFailed: "--retry-failed",
}

// withFlags puts the command's flags in place of the Go options in a message.
func withFlags(message string) string { return option.WithFlags(message, flagOf) }

// flagFixes remembers each fix with its flags, since many rows have the same few.
type flagFixes map[string]string

// translate returns a copy of a reason whose fixes name flags, in both languages.
func (known flagFixes) translate(reason *bulk.Reason) *bulk.Reason {
	if reason == nil || reason.Fix == "" {
		return reason
	}
	translated := *reason
	for _, fix := range []*string{&translated.Fix, &translated.SpanishFix} {
		if _, ok := known[*fix]; !ok {
			known[*fix] = withFlags(*fix)
		}
		*fix = known[*fix]
	}
	return &translated
}
