package main

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestDoctorFindsEachFaultAndWritesNothing(t *testing.T) {
	t.Parallel()
	scopes := func(names string) []maxpaytest.Option {
		return []maxpaytest.Option{maxpaytest.WithScopes(strings.Fields(names)...)}
	}
	clock := func(off time.Duration) []maxpaytest.Option {
		return []maxpaytest.Option{maxpaytest.WithStartTime(time.Now().Add(off))}
	}
	const forCustomers = "clients:read clients:write receivable-accounts:read receivable-accounts:write"
	for name, tc := range map[string]struct {
		options []maxpaytest.Option
		spoil   func(vars, *maxpaytest.Server)
		args    string
		status  int
		failed  []string
		want    string
	}{
		"all is well": {want: "a read is the only test"},
		"no company": {
			spoil:  func(env vars, _ *maxpaytest.Server) { delete(env, envCompany) },
			status: statusUsage, failed: []string{"settings"}, want: envCompany,
		},
		"a wrong secret": {
			spoil:  func(env vars, _ *maxpaytest.Server) { env[envClientSecret] = "not-the-secret" },
			status: statusUsage, failed: []string{"login"}, want: envClientSecret,
		},
		"a server that is down": {
			spoil:  func(_ vars, s *maxpaytest.Server) { s.Inject(maxpaytest.Fault{Path: "/v1/auth/login", Times: -1}) },
			status: statusAgain, failed: []string{"login"}, want: "try again later",
		},
		"missing scopes": {
			options: scopes(forCustomers), args: "upload customers",
			status: statusUsage, failed: []string{"scopes for upload"}, want: "lacks receivables:read and receivables:write",
		},
		"enough for the command named": {options: scopes(forCustomers), args: "customers", want: "granted"},
		"scopes in other terms":        {options: scopes("all"), args: "upload", want: `"result":"unknown"`},
		"transfers refused": {
			spoil: func(_ vars, s *maxpaytest.Server) {
				s.Inject(maxpaytest.Fault{Path: "/v1/transfers", Status: http.StatusForbidden})
			},
			status: statusUsage, failed: []string{"scopes for pay", "scopes for export transfers"}, want: "documents no scope",
		},
		"a fast clock": {options: clock(-time.Hour), status: statusUsage, failed: []string{"clock"}, want: "ahead of"},
		"a slow clock": {options: clock(time.Hour), status: statusUsage, failed: []string{"clock"}, want: "behind"},
	} {
		t.Run(name, func(t *testing.T) {
			env, fake := serve(t, tc.options...)
			if tc.spoil != nil {
				tc.spoil(env, fake)
			}
			e := invoke(t, env, "", strings.Fields("doctor --json "+tc.args)...)
			assert.Equal(t, tc.status, e.status)
			assert.Contains(t, e.stdout, tc.want)
			assert.NotContains(t, e.stdout+e.stderr, env[envClientSecret])

			var got struct {
				Checks []map[string]string `json:"checks"`
			}
			require.NoError(t, json.Unmarshal([]byte(e.stdout), &got))
			var failed []string
			for _, c := range got.Checks {
				if c["result"] == "failed" {
					failed = append(failed, c["name"])
					assert.NotEmpty(t, c["fix"])
				}
			}
			assert.Equal(t, tc.failed, failed)
			for _, request := range fake.Requests() {
				assert.True(t, request.Method == http.MethodGet || request.Path == "/v1/auth/login", request.Path)
			}
		})
	}
}

func TestAnEmptyFileDoesNotHideAWrongSecret(t *testing.T) {
	env, _ := serve(t)
	invoke(t, env, header, "upload", "-", "--json").counts(t, statusDone)
	env[envClientSecret] = "not-the-secret"
	e := invoke(t, env, header, "upload", "-", "--json")
	e.counts(t, statusUsage)
	assert.Contains(t, e.stderr, envClientSecret)
}
