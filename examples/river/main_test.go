package main

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCommands(t *testing.T) {
	t.Parallel()
	db, tn := newDatabase(t), newTenant(t, "norte")
	require.NoError(t, tn.fake.Listen())
	env := map[string]string{"DATABASE_URL": db.url, "MAXPAY_BASE_URL": tn.fake.URL(), "ERP_TENANTS": "norte, sur", "ERP_SECRETS": t.TempDir()}
	writeSecret(t, env["ERP_SECRETS"], tn)
	command := func(ctx context.Context, name, stdin string) error {
		return run(ctx, []string{name}, func(name string) string { return env[name] }, strings.NewReader(stdin))
	}

	const pay = `{"tenant": "norte", "sourceAccountId": 501, "supplierAlias": "proveedor.norte", "amount": 8.40}`
	require.NoError(t, command(t.Context(), "migrate", ""))
	require.NoError(t, command(t.Context(), "pay", pay))
	require.NoError(t, command(t.Context(), "invoice", fmt.Sprintf(
		`{"tenant": "norte", "accountId": %d, "legalNumber": "FA-0001-00000001", "amount": 45000.10, "issueDate": "2026-05-04"}`, tn.accountID)))
	require.ErrorContains(t, command(t.Context(), "pay", strings.Replace(pay, "norte", "oeste", 1)), `no tenant "oeste"`)
	require.ErrorContains(t, command(t.Context(), "pay", pay+pay), "one document")
	require.ErrorContains(t, command(t.Context(), "pay", `{"amonut": 1}`), "amonut")

	ctx, interrupt := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- command(ctx, "work", "") }()
	waitUntilNone(t, func() []string { return db.openJobs(t, giveUpAfter) })
	interrupt()
	require.NoError(t, <-ended)
	requireExactLedger(t, db, tn, 1)
}

func TestNoSettingHasADefault(t *testing.T) {
	// These and PGHOST lead nowhere, so nothing is reached even if the check is missing.
	all := map[string]string{"DATABASE_URL": "postgres://%", "MAXPAY_BASE_URL": "http://127.0.0.1:0/v1", "ERP_TENANTS": "norte", "ERP_SECRETS": t.TempDir()}
	t.Setenv("PGHOST", t.TempDir())
	for missing := range all {
		env := maps.Clone(all)
		delete(env, missing)
		err := run(t.Context(), []string{"work"}, func(name string) string { return env[name] }, nil)
		assert.ErrorContains(t, err, "set "+missing)
	}
}
