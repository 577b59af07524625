package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestWithNoVariablesItUsesTheFake(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), nil, func(string) string { return "" }, &out))
	assert.Contains(t, out.String(), "run 1: 20 invoices created, 0 already there\nrun 2: 0 invoices created, 20 already there\n")
	assert.Contains(t, out.String(), "5 clients, 5 accounts and 20 invoices\neach exists exactly once\n")
	assert.NotContains(t, out.String(), "lost 0 of")
}

func TestWithVariablesItUsesThatServer(t *testing.T) {
	_, fake := maxpaytest.Start(t)
	id, secret := fake.Credentials()
	env := map[string]string{"MAXPAY_BASE_URL": fake.URL(), "MAXPAY_CLIENT_ID": id, "MAXPAY_CLIENT_SECRET": secret, "MAXPAY_COMPANY": "demo"}
	var out strings.Builder
	require.NoError(t, run(t.Context(), []string{"../../erpfile/testdata/arca-17.csv"}, func(name string) string { return env[name] }, &out))
	assert.Len(t, fake.Receivables(), 5)
	assert.Equal(t, 5, strings.Count(out.String(), "is left out"))
}
