package payout

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/option"
)

// findSource returns the active account in pesos that from names or, with no name, the only MAIN one.
func findSource(ctx context.Context, c *maxpay.Client, from string) (*maxpay.CurrentAccount, error) {
	var matches []*maxpay.CurrentAccount
	var choices []string
	for account, err := range c.CurrentAccounts.List(ctx, maxpay.CurrentAccountFilter{Status: maxpay.AccountActive}) {
		if err != nil {
			return nil, err
		}
		if account.Currency != check.DefaultCurrency {
			continue
		}
		choices = append(choices, fmt.Sprintf("%d (%.10s, %.30q)", account.ID, account.Type, account.Alias))
		if isSource(account, from) {
			matches = append(matches, account)
		}
	}

	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(choices) == 0:
		return nil, fmt.Errorf("the company has no active current account in pesos: %w", ErrOptions)
	case from == "":
		return nil, fmt.Errorf("the company has %d active MAIN accounts in pesos, so choose with %s among %s: %w",
			len(matches), option.From, strings.Join(choices, ", "), ErrOptions)
	}
	return nil, fmt.Errorf("%s is %.40q, and the active accounts in pesos are %s: %w", option.From, from, strings.Join(choices, ", "), ErrOptions)
}

func isSource(account *maxpay.CurrentAccount, from string) bool {
	if from == "" {
		return account.Type == maxpay.MainAccount
	}
	return from == strconv.FormatInt(account.ID, 10) || from == account.CVU || strings.EqualFold(from, account.Alias)
}
