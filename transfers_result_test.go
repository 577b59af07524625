package maxpay_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func supplierPayment(id string) maxpay.TransferParams {
	return maxpay.TransferParams{
		ExternalID: id, SourceAccountID: maxpaytest.MainAccountID,
		Amount: maxpay.MustParseAmount("10.00"), Destination: maxpay.Destination{Alias: "molino.del.sur"},
	}
}

// seedTransfers stores n pending transfers, a minute apart.
func seedTransfers(fake *maxpaytest.Server, n int) {
	for i := range n {
		fake.SeedTransfer(maxpaytest.Transfer{
			ExternalID: fmt.Sprint("OLD-", i), Status: "PENDING", Amount: 10_00, Destination: maxpaytest.Destination{Alias: "molino.del.sur"},
			CreationDate: fake.Now().Add(time.Duration(i-n) * time.Minute),
		})
	}
}

func TestOnlyAKnownEndIsFinal(t *testing.T) {
	for status, want := range map[maxpay.TransferStatus]bool{
		"COMPLETED": true, "FAILED": true, "CANCELLED": true,
		"PENDING": false, "SCHEDULED": false, "PENDING_APPROVAL": false, "IN_CLEARING": false, "": false,
	} {
		assert.Equal(t, want, status.IsFinal(), status)
	}
}

func TestWaitingForATransfer(t *testing.T) {
	for _, c := range []struct {
		name, failure string
		patience      time.Duration
		want          maxpay.TransferStatus
		wantErr       string
	}{
		{"it completes", "", time.Hour, maxpay.TransferCompleted, ""},
		{"it fails", "Cuenta cerrada", time.Hour, maxpay.TransferFailed, `ended as "FAILED": "Cuenta cerrada"`},
		{"time runs out", "", time.Minute, maxpay.TransferPending, `is still "PENDING": context deadline exceeded`},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client, fake := maxpaytest.Start(t, maxpaytest.WithoutSocket(), maxpaytest.WithTransferDelay(5*time.Minute))
				if c.failure != "" {
					fake.FailNextTransfer(c.failure)
				}
				sent, _, err := client.Transfers.Ensure(t.Context(), supplierPayment("OP-1"))
				require.NoError(t, err)
				ctx, cancel := context.WithTimeout(t.Context(), c.patience)
				defer cancel()

				transfer, err := client.Transfers.Wait(ctx, sent.ID)

				assert.Equal(t, c.want, transfer.Status)
				assert.Less(t, fake.Stats().Requests, 25)
				if c.wantErr == "" {
					require.NoError(t, err)
					return
				}
				require.ErrorContains(t, err, c.wantErr)
				if c.failure != "" {
					assert.Equal(t, &maxpay.TransferFailedError{ID: sent.ID, Status: c.want, Reason: c.failure}, err)
				}
			})
		})
	}
}

func TestEnsureGoesOnFromASnapshot(t *testing.T) {
	client, fake := maxpaytest.Start(t, maxpaytest.WithoutSocket(), maxpaytest.WithBehavior(maxpaytest.Behavior{UnlistedFilters: maxpaytest.FiltersIgnored}))
	seedTransfers(fake, 2000)
	snapshot, err := client.Transfers.Snapshot(t.Context())
	require.NoError(t, err)
	require.Len(t, snapshot.Transfers, 2000)
	fake.SeedTransfer(maxpaytest.Transfer{ExternalID: "LATER", Amount: 10_00, Destination: maxpaytest.Destination{Alias: "molino.del.sur"}})
	before := fake.Stats().Requests

	for id, isNew := range map[string]bool{"OLD-7": false, "LATER": false, "OP-1": true} {
		_, created, err := client.Transfers.Ensure(t.Context(), supplierPayment(id))
		require.NoError(t, err)
		assert.Equal(t, isNew, created, id)
	}

	assert.LessOrEqual(t, fake.Stats().Requests-before, 7)
}

func TestASnapshotIsWholeOrAnError(t *testing.T) {
	client, fake := maxpaytest.Start(t, maxpaytest.WithoutSocket())
	fake.Inject(maxpaytest.Fault{Method: "GET", Path: "/v1/transfers", Status: 200, Body: "[]", Times: -1})

	_, err := client.Transfers.Snapshot(t.Context())

	assert.ErrorIs(t, err, maxpay.ErrListIncomplete)
}

func TestRefreshReadsFewPagesBesidesThoseThatHoldTheTransfers(t *testing.T) {
	client, fake := maxpaytest.Start(t, maxpaytest.WithoutSocket())
	seedTransfers(fake, 6400)
	snapshot, err := client.Transfers.Snapshot(t.Context())
	require.NoError(t, err)
	all := snapshot.Transfers
	for _, c := range []struct {
		name      string
		transfers []*maxpay.Transfer
		requests  int
	}{
		{"none", nil, 0},
		{"the newest", all[:600], 3},
		{"a run far down", all[5000:5400], 8},
		{"the first and the last", []*maxpay.Transfer{all[6399], all[0]}, 7},
	} {
		for _, transfer := range c.transfers {
			transfer.Status = "STALE"
		}
		before := fake.Stats().Requests

		require.NoError(t, client.Transfers.Refresh(t.Context(), c.transfers))

		assert.LessOrEqual(t, fake.Stats().Requests-before, c.requests, c.name)
		for _, transfer := range c.transfers {
			require.Equal(t, maxpay.TransferPending, transfer.Status, c.name)
		}
	}
}
