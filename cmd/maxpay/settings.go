package main

import (
	"errors"
	"fmt"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
)

const (
	envBaseURL      = "MAXPAY_BASE_URL"
	envClientID     = "MAXPAY_CLIENT_ID"
	envClientSecret = "MAXPAY_CLIENT_SECRET"
	envCompany      = "MAXPAY_COMPANY"
	envJournalDSN   = "MAXPAY_JOURNAL_DSN"
)

const settingsHelp = `Settings, all required, come from the environment:
  MAXPAY_BASE_URL       a URL that ends in /v1, or the word sandbox or production
  MAXPAY_CLIENT_ID      the API key's id
  MAXPAY_CLIENT_SECRET  its secret
  MAXPAY_COMPANY        your own name for the company; never change it`

func readSettings(env func(string) string) (maxpay.Config, error) {
	cfg, err := maxpay.ConfigFromEnv(env)
	if err != nil {
		err = fmt.Errorf("%s (see 'maxpay upload --help'), or try --demo", strings.TrimPrefix(err.Error(), "maxpay: "))
	}
	return cfg, err
}

// newClient's errors name the variables, not the SDK's fields.
func newClient(cfg maxpay.Config) (*maxpay.Client, error) {
	client, err := maxpay.New(cfg)
	if err != nil {
		return nil, errors.New(strings.NewReplacer(
			"maxpay: ", "", "BaseURL", envBaseURL, "https URL", "https URL, or the word sandbox or production",
		).Replace(err.Error()))
	}
	return client, nil
}
