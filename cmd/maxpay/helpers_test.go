package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

type vars map[string]string

func (v vars) get(name string) string { return v[name] }

// serve starts a fake on loopback, and returns the settings that reach it.
func serve(t *testing.T, opts ...maxpaytest.Option) (vars, *maxpaytest.Server) {
	_, fake := maxpaytest.Start(t, opts...)
	cfg := fake.Config()
	return vars{envBaseURL: cfg.BaseURL, envClientID: cfg.ClientID, envClientSecret: cfg.ClientSecret, envCompany: cfg.Company}, fake
}

type ending struct {
	status         int
	stdout, stderr string
}

func invoke(t *testing.T, env vars, stdin string, args ...string) ending {
	return invokeIn(t.Context(), env, strings.NewReader(stdin), args...)
}

func invokeIn(ctx context.Context, env vars, stdin io.Reader, args ...string) ending {
	var stdout, stderr bytes.Buffer
	status := run(ctx, args, env.get, stdin, &stdout, &stderr)
	return ending{status, stdout.String(), stderr.String()}
}

// counts has its own JSON names, so that renaming one in the program fails a test.
type counts struct {
	Rows         int `json:"rows"`
	Created      int `json:"created"`
	Unchanged    int `json:"unchanged"`
	Conflict     int `json:"conflict"`
	Rejected     int `json:"rejected"`
	Skipped      int `json:"skipped"`
	Unknown      int `json:"unknown"`
	NotAttempted int `json:"notAttempted"`
}

// counts checks the status, and that standard output is one object whose counts add up.
func (e ending) counts(t *testing.T, status int) (c counts) {
	t.Helper()
	require.Equal(t, status, e.status, "%s\n%s", e.stdout, e.stderr)
	require.NoError(t, json.Unmarshal([]byte(e.stdout), &c), e.stdout)
	assert.Equal(t, c.Rows, c.Created+c.Unchanged+c.Conflict+c.Rejected+c.Skipped+c.Unknown+c.NotAttempted)
	assert.Contains(t, e.stdout, fmt.Sprintf(`"exitStatus":%d`, status))
	return c
}

func sample(name string) string { return filepath.Join("..", "..", "erpfile", "testdata", name) }

func writeFile(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func readFile(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

const header = "legalNumber,receivableType,taxId,businessName,amount,issueDate,dueDate,parentLegalNumber\n"

const oneInvoice = header + "F-1,INVOICE,30712345671,Kiosco Sur,8.40,2026-05-04,,\n"

// ledger has the amounts stored under each legal number.
type ledger map[string][]string

func ledgerOf(stored []maxpaytest.Receivable) ledger {
	l := ledger{}
	for _, r := range stored {
		l[r.LegalNumber] = append(l[r.LegalNumber], r.Amount.String())
	}
	return l
}

// invoices returns a file of n invoices and a few credit notes, and the ledger that it must leave.
func invoices(n int) (string, ledger) {
	var file strings.Builder
	file.WriteString(header)
	want := ledger{}
	for i := range n {
		taxID := [...]string{"30712345671", "30700001128", "33710003330"}[i%3]
		number, amount := fmt.Sprintf("FA-0004-%08d", i+1), fmt.Sprintf("%d.%02d", 100+i*7919, i%100)
		fmt.Fprintf(&file, "%s,INVOICE,%s,Cliente %d,%s,2026-05-04,,\n", number, taxID, i%3, amount)
		want[number] = []string{amount}
		if note := fmt.Sprintf("NCA-0004-%08d", i+1); i%40 == 0 {
			fmt.Fprintf(&file, "%s,CREDIT_NOTE,%s,Cliente %d,19.99,2026-05-05,,%s\n", note, taxID, i%3, number)
			want[note] = []string{"19.99"}
		}
	}
	return file.String(), want
}
