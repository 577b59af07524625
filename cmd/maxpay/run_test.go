package main

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
)

func TestBadUsageIsStatus2AndSendsNothing(t *testing.T) {
	env, fake := serve(t)
	for args, want := range map[string]string{
		"":                                   "name a command",
		"uplaod":                             `did you mean "upload"`,
		"journal":                            "name a command",
		"journal nothing":                    "unknown command",
		"check":                              "name the FILE",
		"upload":                             "name the FILE",
		"upload a.csv b.csv":                 "one FILE, not 2",
		"upload missing.csv":                 "missing.csv",
		"upload - --client-secret x":         "unknown flag",
		"upload - --since 31/05/2026":        "2026-05-31",
		"upload - --due-days -1":             "from 0 to 3650",
		"upload - --timeout 30":              "such as 90s",
		"upload - --report=":                 "name a file",
		"upload - --credit-note-parent last": "latest, oldest",
		"check - --decimal dot":              "comma, point",
		"check - --date-order ymd":           "dmy, mdy",
		"check - --column Total":             "field=Header",
		"check - --column total=Total":       "amount",
		"check - --column amount=A --column amount=B": "has a column already",
	} {
		t.Run(args, func(t *testing.T) {
			words := strings.Fields(args)
			e := invoke(t, env, oneInvoice, words...)
			assert.Equal(t, statusUsage, e.status)
			assert.Contains(t, e.stderr, want)
			assert.Empty(t, e.stdout)
			if strings.HasPrefix(args, "check") || strings.HasPrefix(args, "upload") {
				e = invoke(t, env, oneInvoice, append(words, "--json")...)
				assert.Zero(t, e.counts(t, statusUsage))
				assert.Contains(t, e.stdout, `"error":`)
			}
		})
	}
	assert.Zero(t, fake.Stats().Requests)
}

// These settings are only read: no client is made from them.
func TestServerWords(t *testing.T) {
	for word, want := range map[string]string{"sandbox": maxpay.Sandbox, "production": maxpay.Production, "Sandbox\r": maxpay.Sandbox} {
		cfg, err := readSettings(vars{envBaseURL: word, envClientID: "id", envClientSecret: "secret", envCompany: "acme\r"}.get)
		require.NoError(t, err)
		assert.Equal(t, want, cfg.BaseURL)
		assert.Equal(t, "acme", cfg.Company)
	}
}

func TestBadSettings(t *testing.T) {
	e := invoke(t, nil, oneInvoice, "upload", "-")
	assert.Equal(t, statusUsage, e.status)
	assert.Contains(t, e.stderr, "set MAXPAY_BASE_URL, MAXPAY_CLIENT_ID, MAXPAY_CLIENT_SECRET, MAXPAY_COMPANY")

	env, fake := serve(t)
	for url, want := range map[string]string{
		"":                                    "set MAXPAY_BASE_URL in the environment",
		"prod":                                "or the word sandbox or production",
		strings.TrimSuffix(fake.URL(), "/v1"): "MAXPAY_BASE_URL must end in /v1",
	} {
		env[envBaseURL] = url
		e = invoke(t, env, oneInvoice, "upload", "-")
		assert.Equal(t, statusUsage, e.status)
		assert.Contains(t, e.stderr, want)
	}
	assert.Zero(t, fake.Stats().Requests)
}

func TestHelpVersionAndCompletion(t *testing.T) {
	for args, want := range map[string]string{
		"--help": "Send documents:", "check --help": "Examples:", "upload --help": "Examples:", "mock --help": "Examples:",
		"journal list --help": "Examples:", "journal settle --help": "Examples:", "journal prune --help": "Examples:",
		"--version":       "maxpay " + buildVersion() + "\n",
		"completion bash": "__start_maxpay",
		"__complete up":   "upload",
		"__complete upload --credit-note-parent=": "latest\noldest\n",
		"__complete upload --report=":             "xlsx\ncsv\njsonl\n",
		"__complete check --decimal=":             "comma\npoint\n",
		"__complete check --column=":              "amount=\n",
		"__complete mock --behavior=":             "store-failures\n",
		"__complete mock --fault-kind=":           "drop-after\n",
	} {
		e := invoke(t, nil, "", strings.Fields(args)...)
		assert.Zero(t, e.status, args)
		assert.Contains(t, e.stdout, want, args)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestLostOutputIsNotStatus0(t *testing.T) {
	status := run(t.Context(), []string{"check", "-", "--json"}, vars{}.get, strings.NewReader(oneInvoice), fullDisk{}, io.Discard)
	assert.Equal(t, statusAgain, status)
}
