package main

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestAServerThatTakesNoWritesEndsAnUploadWithStatus3(t *testing.T) {
	env, fake := serve(t)
	for _, taxID := range []string{"30712345671", "30700001128", "33710003330"} {
		fake.SeedAccount(maxpaytest.Account{ClientID: fake.SeedClient(maxpaytest.Client{BusinessName: "Cliente", TaxID: taxID}).ID})
	}
	// The command waits on a real clock, and a 501 is the failure that the client does not retry.
	fake.Inject(maxpaytest.Fault{Method: "POST", Status: http.StatusNotImplemented, Times: -1})
	file, want := invoices(2000)

	end := invoke(t, env, file, "upload", "-", "--json")
	got := end.counts(t, 3)
	assert.Equal(t, len(want), got.Unknown+got.NotAttempted)
	assert.Contains(t, end.stdout, "writes in a row failed")
	assert.Less(t, fake.Stats().Requests, 1000)
}
