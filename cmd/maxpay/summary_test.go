package main

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestCheck(t *testing.T) {
	for _, tc := range []struct {
		args   []string
		status int
		want   []string
	}{
		{[]string{sample("script.jsonl")}, statusDone, []string{"jsonl", "3 rows: 3 ready, 0 skipped, 0 rejected."}},
		{[]string{sample("erp-report.csv")}, statusPerson, []string{
			`windows-1252, separator ";", header on line 3, decimal comma, day first`, "businessName       Razón social",
			`line 7, FA-0004-00000020: column "CUIT"`, `"31/4/2026"`, "Fix: ", "INVOICE      ready     2  ARS  137023.37",
		}},
		{[]string{sample("arca-28.zip")}, statusPerson, []string{`Not read: "Imp. Neto Gravado IVA 0%"`, "1 credit note left out: the debt is overstated by ARS 5000.00."}},
		{[]string{sample("arca-17.csv"), "--credit-note-parent", "latest"}, statusPerson, []string{"6 ready, 3 skipped, 1 rejected"}},
		{[]string{sample("arca-17.csv"), "--since", "2030-01-01"}, statusDone, []string{"0 ready, 10 skipped"}},
		{[]string{sample("arca-purchases.csv")}, statusUsage, []string{"purchases"}},
	} {
		e := invoke(t, nil, "", append([]string{"check"}, tc.args...)...)
		assert.Equal(t, tc.status, e.status, tc.args)
		for _, want := range tc.want {
			assert.Contains(t, e.stdout+e.stderr, want)
		}
	}
}

func TestCheckListsEveryBadRowAndUploadAFew(t *testing.T) {
	file := header
	for i := range 300 {
		file += fmt.Sprintf("F-%d,INVOICE,30712345672,Kiosco Sur,8.40,2026-05-04,,\n", i)
	}
	checked := invoke(t, nil, file, "check", "-").stdout
	assert.Equal(t, 300, strings.Count(checked, "wrong check digit"))
	assert.Equal(t, 1, strings.Count(checked, "Fix: "))

	uploaded := invoke(t, nil, file, "upload", "--demo", "-").stdout
	assert.Equal(t, 10, strings.Count(uploaded, "wrong check digit"))
	assert.Contains(t, uploaded, "and 290 more")
	assert.Contains(t, uploaded, "add --report")
}

func TestForeignTextCannotCommandATerminal(t *testing.T) {
	const text = "Ñ\x1b[2J\u009b\u202e\x7f\U000e0041\r\nforged"
	quoted, err := json.Marshal(text)
	require.NoError(t, err)
	file := fmt.Sprintf(`{"legalNumber":%[1]s,"taxId":"30712345671","amount":1,"currencyCode":%[1]s,%[1]s:1}`, quoted)
	env, fake := serve(t)
	fake.Inject(maxpaytest.Fault{Times: -1, Status: 403, Body: fmt.Sprintf(`{"code":"forbidden","detail":%s}`, quoted)})

	asJSON := invoke(t, nil, "", "check", text, "--json")
	for _, e := range []ending{
		asJSON, invoke(t, nil, file, "check", "-", "--json"), invoke(t, nil, file, "check", "-"), invoke(t, nil, file, "upload", "--demo", "-"),
		invoke(t, env, oneInvoice, "upload", "-"), invoke(t, nil, "", "check", text+"\xff"), invoke(t, nil, "", "check", "--"+text),
	} {
		shown := e.stdout + e.stderr
		assert.Contains(t, shown, "Ñ")
		assert.NotContains(t, shown, "\nforged")
		assert.True(t, utf8.ValidString(shown))
		assert.False(t, strings.ContainsFunc(shown, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }), "%q", shown)
	}
	var decoded summary
	require.NoError(t, json.Unmarshal([]byte(asJSON.stdout), &decoded))
	assert.Contains(t, decoded.Error, text, "JSON keeps the value")
}
