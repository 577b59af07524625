package main

import (
	"archive/zip"
	"io"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestDemoIgnoresTheEnvironment(t *testing.T) {
	env, fake := serve(t)
	e := invoke(t, env, "", "upload", "--demo")
	assert.Zero(t, e.status)
	assert.Contains(t, e.stdout, "300 rows: 293 created, 0 unchanged, 7 skipped.")
	assert.Contains(t, e.stdout, "holds 293 receivables:\n  293 exactly once with the file's amount, 0 duplicated.")
	assert.NotContains(t, e.stdout, "failed 0 of")
	assert.Empty(t, e.stderr, "with no terminal there is no progress bar")

	e = invoke(t, env, "", "upload", "--demo", sample("script.jsonl"), "--json")
	assert.Equal(t, counts{Rows: 3, Created: 3}, e.counts(t, statusDone))
	assert.Contains(t, e.stdout, `"receivables":3,"exact":3,"duplicates":0`)
	assert.Zero(t, fake.Stats().Requests)
}

func TestDryRunWritesNothing(t *testing.T) {
	env, fake := serve(t)
	report := writeFile(t, "report.jsonl", "")
	e := invoke(t, env, oneInvoice, "upload", "-", "--dry-run", "--report", report)
	assert.Zero(t, e.status)
	assert.Contains(t, e.stdout, "1 row: 1 would be created")
	assert.Contains(t, readFile(t, report), `"dryRun":true`)
	assert.Empty(t, fake.Clients())
	assert.Empty(t, fake.Receivables())
}

func TestChangedAmountIsAConflict(t *testing.T) {
	env, _ := serve(t)
	require.Zero(t, invoke(t, env, oneInvoice, "upload", "-").status)
	e := invoke(t, env, strings.Replace(oneInvoice, "8.40", "9.40", 1), "upload", "-")
	assert.Equal(t, statusPerson, e.status)
	assert.Regexp(t, `line 2, F-1: .*8\.40.*9\.40.*\n  Fix: `, e.stdout)
}

func TestDueDays(t *testing.T) {
	const file = oneInvoice +
		"F-2,INVOICE,30712345671,Kiosco Sur,1.00,2026-05-04,2026-05-10,\n" +
		"F-3,INVOICE,30712345671,Kiosco Sur,1.00,,,\n" +
		"D-1,DEBT,30712345671,Kiosco Sur,1.00,2026-05-04,,\n" +
		"C-1,CREDIT_NOTE,30712345671,Kiosco Sur,1.00,2026-05-04,,F-1\n"
	for flag, due := range map[string]string{"": "", "--due-days 0": "2026-05-04", "--due-days 30": "2026-06-03"} {
		env, fake := serve(t)
		require.Zero(t, invoke(t, env, file, strings.Fields("upload - "+flag)...).status)
		got := map[string]string{}
		for _, r := range fake.Receivables() {
			got[r.LegalNumber] = r.DueDate
		}
		assert.Equal(t, map[string]string{"F-1": due, "F-2": "2026-05-10", "F-3": "", "D-1": due, "C-1": ""}, got, flag)
	}
}

func TestReadingFlags(t *testing.T) {
	env, fake := serve(t)
	const file = "legalNumber;CUIT;Cliente;Fecha;A cobrar, neto\nF-1;30712345671;Kiosco Sur;05/04/2026;1.234\n"
	e := invoke(t, env, file, "upload", "-", "--column", "amount=A cobrar, neto", "--decimal", "comma", "--date-order", "mdy")
	require.Zero(t, e.status, e.stderr)
	stored := fake.Receivables()
	require.Equal(t, ledger{"F-1": {"1234.00"}}, ledgerOf(stored))
	assert.Equal(t, "2026-05-04", stored[0].IssueDate)
}

func TestSheetChoosesAFileInAZip(t *testing.T) {
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	require.NoError(t, w.AddFS(fstest.MapFS{"mayo.csv": {Data: []byte(oneInvoice)}, "junio.csv": {Data: []byte(oneInvoice)}}))
	require.NoError(t, w.Close())
	assert.Contains(t, invoke(t, nil, archive.String(), "check", "-").stderr, "--sheet")
	assert.Contains(t, invoke(t, nil, archive.String(), "check", "-", "--sheet", "junio.csv").stdout, `from "junio.csv"`)
}

func TestRefusals(t *testing.T) {
	reads := []string{"clients:read", "receivable-accounts:read", "receivables:read"}
	for name, tc := range map[string]struct {
		server maxpaytest.Option
		secret string
		status int
		want   string
	}{
		"wrong secret":                {maxpaytest.WithLatency(0), "not-the-secret", statusUsage, "check MAXPAY_CLIENT_ID and MAXPAY_CLIENT_SECRET"},
		"no scope to write":           {maxpaytest.WithScopes(reads...), "", statusUsage, "lack the scope receivables:write"},
		"only clients can be written": {maxpaytest.WithScopes(append(reads, "clients:write")...), "", statusUsage, "lack the scope receivables:write"},
		"untrusted certificate":       {maxpaytest.WithHTTP2(), "", statusUsage, "check MAXPAY_BASE_URL"},
	} {
		t.Run(name, func(t *testing.T) {
			env, fake := serve(t, tc.server)
			if tc.secret != "" {
				env[envClientSecret] = tc.secret
			}
			e := invoke(t, env, oneInvoice, "upload", "-", "--json")
			assert.Equal(t, counts{Rows: 1, NotAttempted: 1}, e.counts(t, tc.status))
			assert.Contains(t, e.stderr, tc.want)
			assert.NotContains(t, e.stdout+e.stderr, env[envClientSecret])
			assert.Empty(t, fake.Receivables())
		})
	}
}

func TestUnreachableServerIsStatus3EvenWithBadRows(t *testing.T) {
	env, fake := serve(t)
	fake.Inject(maxpaytest.Fault{Path: "/v1/auth/login", Kind: maxpaytest.DropBefore, Times: -1})
	synctest.Test(t, func(t *testing.T) {
		e := invoke(t, env, "", "upload", sample("erp-report.csv"), "--json")
		assert.Equal(t, counts{Rows: 5, Rejected: 2, NotAttempted: 3}, e.counts(t, statusAgain))
	})
}

func TestTimeout(t *testing.T) {
	env, fake := serve(t)
	fake.Inject(maxpaytest.Fault{Kind: maxpaytest.HangBefore, Times: -1})
	e := invoke(t, env, oneInvoice, "upload", "-", "--timeout", "300ms")
	assert.Equal(t, statusAgain, e.status)
	assert.Contains(t, e.stderr, "--timeout of 300ms reached")
}

func TestTimeoutEndsAnInputThatNeverDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdin, w := io.Pipe()
		defer w.Close()
		e := invokeIn(t.Context(), nil, stdin, "upload", "-", "--demo", "--timeout", "1h", "--json")
		assert.Zero(t, e.counts(t, statusAgain))
		assert.Contains(t, e.stderr, "while reading standard input")
	})
}
