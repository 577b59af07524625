package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
)

const (
	envBaseURL          = "MAXPAY_BASE_URL"
	envClientID         = "MAXPAY_CLIENT_ID"
	envClientSecret     = "MAXPAY_CLIENT_SECRET"
	envClientSecretFile = "MAXPAY_CLIENT_SECRET_FILE"
	envCompany          = "MAXPAY_COMPANY"
	envJournalDSN       = "MAXPAY_JOURNAL_DSN"
	envConfig           = "MAXPAY_CONFIG"
)

const settingsHelp = `Settings, all required, come from a variable, or else from the settings file:
  MAXPAY_BASE_URL       base-url   a URL that ends in /v1, or the word sandbox or production
  MAXPAY_COMPANY        company    your own name for the company; never change it
  MAXPAY_CLIENT_ID      client-id  the API key's id
  MAXPAY_CLIENT_SECRET             its secret; or name a file that holds it, with
                                   MAXPAY_CLIENT_SECRET_FILE or client-secret-file
'maxpay doctor' checks them, and says where the settings file goes.`

const settingsAdvice = ", or use a settings file (see 'maxpay doctor'), or try --demo"

// connection reads what is needed to reach Max Pay. Variables win over the settings file.
func (a *app) connection() (maxpay.Config, error) {
	file, err := a.settings()
	if err != nil {
		return maxpay.Config{}, err
	}
	secret, err := a.secret(file)
	if err != nil {
		return maxpay.Config{}, err
	}
	fallback := map[string]string{envBaseURL: file.baseURL, envCompany: file.company, envClientID: file.clientID, envClientSecret: secret}
	return readSettings(func(name string) string { return cmp.Or(a.variable(name), fallback[name]) })
}

// variable drops the carriage return that a file of variables saved on Windows leaves.
func (a *app) variable(name string) string { return strings.TrimSpace(a.env(name)) }

// secret never shows the path of the secret's file, in case the secret itself was put there.
func (a *app) secret(file *settingsFile) (string, error) {
	if secret := a.variable(envClientSecret); secret != "" {
		return secret, nil
	}
	path, namedBy := a.variable(envClientSecretFile), envClientSecretFile
	if path == "" {
		path, namedBy = file.secretFile, keySecretFile
	}
	if path == "" {
		return "", nil
	}
	text, err := readSmallText(path)
	if err != nil {
		return "", fmt.Errorf("the file that %s names: %w", namedBy, withoutPath(err))
	}
	secret := strings.TrimSpace(text)
	if secret == "" || strings.ContainsAny(secret, "\r\n") {
		return "", fmt.Errorf("the file that %s names must hold the secret, on one line, and nothing else", namedBy)
	}
	return secret, nil
}

func readSettings(env func(string) string) (maxpay.Config, error) {
	cfg, err := maxpay.ConfigFromEnv(env)
	if err != nil {
		err = errors.New(strings.TrimPrefix(err.Error(), "maxpay: ") + settingsAdvice)
	}
	return cfg, err
}

// newClient's errors name the settings, not the SDK's fields.
func newClient(cfg maxpay.Config) (*maxpay.Client, error) {
	client, err := maxpay.New(cfg)
	if err != nil {
		return nil, errors.New(strings.NewReplacer(
			"maxpay: ", "", "BaseURL", "base-url or "+envBaseURL, "https URL", "https URL, or the word sandbox or production",
		).Replace(err.Error()))
	}
	return client, nil
}
