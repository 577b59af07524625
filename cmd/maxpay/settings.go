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
	var missing []string
	get := func(name string) string {
		// A settings file saved on Windows leaves a carriage return on each value.
		value := strings.TrimSpace(env(name))
		if value == "" {
			missing = append(missing, name)
		}
		return value
	}
	cfg := maxpay.Config{BaseURL: get(envBaseURL), ClientID: get(envClientID), ClientSecret: get(envClientSecret), Company: get(envCompany)}
	if len(missing) > 0 {
		return cfg, fmt.Errorf("set %s (see 'maxpay upload --help'), or try --demo", strings.Join(missing, ", "))
	}
	switch strings.ToLower(cfg.BaseURL) {
	case "sandbox":
		cfg.BaseURL = maxpay.Sandbox
	case "production":
		cfg.BaseURL = maxpay.Production
	}
	return cfg, nil
}

// newClient makes no request. Its errors name the variables, not the SDK's fields.
func newClient(cfg maxpay.Config) (*maxpay.Client, error) {
	client, err := maxpay.New(cfg)
	if err != nil {
		return nil, errors.New(strings.NewReplacer(
			"maxpay: ", "", "BaseURL", envBaseURL, "https URL", "https URL, or the word sandbox or production",
		).Replace(err.Error()))
	}
	return client, nil
}
