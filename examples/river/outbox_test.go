package main

import (
	"context"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

const selectPayments = `SELECT concat_ws(': ', state, problem) FROM payments ORDER BY id`

func TestAFailureIsRecordedInTheRow(t *testing.T) {
	for name, tt := range map[string]struct {
		fault        maxpaytest.Fault
		prepare, row string
	}{
		"a refusal":                   {maxpaytest.Fault{Status: 422}, ``, `^refused: .*422`},
		"a refusal after a kill":      {maxpaytest.Fault{Status: 422}, `UPDATE payments SET state = 'sending', tries = 1`, `^review: .*422`},
		"a doubt on the last attempt": {maxpaytest.Fault{Kind: maxpaytest.DropBefore}, `UPDATE river_job SET max_attempts = 1`, `^review: outcome unknown`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, tn := newDatabase(t), newTenant(t, "norte")
			tt.fault.Method, tt.fault.Path, tt.fault.Times = "POST", "/v1/transfers", -1
			tn.fake.Inject(tt.fault)
			e := openERP(t, db, tn.config())
			require.NoError(t, addPair(t.Context(), e, tn, 1, nil))
			db.exec(t, tt.prepare)

			startWorking(t, e)
			waitUntilNone(t, func() []string { return db.openJobs(t, giveUpAfter) })
			assert.Regexp(t, tt.row, db.texts(t, selectPayments)[0])
			assert.Equal(t, []string{"cancelled"}, db.texts(t, `SELECT state::text FROM river_job WHERE kind = 'maxpay_payment'`))
		})
	}
}

func TestARowWhoseJobEndedWithNoResultGoesToReview(t *testing.T) {
	t.Parallel()
	db, tn := newDatabase(t), newTenant(t, "norte")
	e := openERP(t, db, tn.config())
	for n := 1; n <= 4; n++ {
		require.NoError(t, addPair(t.Context(), e, tn, n, nil))
	}
	// The first was killed on its last attempt, the second's job was deleted, the third's is snoozed, and the fourth goes through.
	const jobOf = ` WHERE id = (SELECT job_id FROM payments WHERE id = $1)`
	db.exec(t, `UPDATE payments SET state = 'sending' WHERE id IN (1, 3)`)
	db.exec(t, `UPDATE river_job SET state = 'running', attempt = max_attempts, attempted_at = now() - interval '1 hour'`+jobOf, 1)
	db.exec(t, `DELETE FROM river_job`+jobOf, 2)
	db.exec(t, `UPDATE river_job SET state = 'scheduled', scheduled_at = now() + interval '1 hour'`+jobOf, 3)

	startWorking(t, e)
	waitUntilNone(t, func() []string { return db.openJobs(t, time.Minute) })
	assert.Equal(t, []string{"discarded"}, db.texts(t, `SELECT state::text FROM river_job`+jobOf, 1))
	waitUntilNone(t, func() []string {
		return db.texts(t, `SELECT 'the first sweep' WHERE NOT EXISTS (SELECT FROM river_job WHERE kind = 'maxpay_sweep' AND state = 'completed')`)
	})
	require.NoError(t, e.sweep(t.Context(), nil)) // the first may have come before River discarded the job
	const swept = "review: its job ended with no result"
	assert.Equal(t, []string{swept, swept, "sending", "stored"}, db.texts(t, selectPayments))
}

func TestTheRowSaysSendingFirstAndGetsTheResultAfterATimeout(t *testing.T) {
	t.Parallel()
	db, tn := newDatabase(t), newTenant(t, "norte")
	e := openERP(t, db, tn.config())
	require.NoError(t, addPair(t.Context(), e, tn, 1, nil))

	ctx, cancel := context.WithCancel(t.Context())
	job := &rivertype.JobRow{Attempt: 1, MaxAttempts: 25, CreatedAt: time.Now()}
	err := e.send(ctx, job, row{payments, 1}, func(*maxpay.Client) (*int64, error) {
		assert.Equal(t, []string{"sending"}, db.texts(t, selectPayments))
		cancel()
		return nil, &maxpay.OutcomeUnknownError{Err: ctx.Err()}
	})
	require.ErrorIs(t, err, maxpay.ErrOutcomeUnknown)
	assert.Regexp(t, `^sending: outcome unknown`, db.texts(t, selectPayments)[0])
}

func TestAJobIsNotCancelledUntilItsRowSaysWhy(t *testing.T) {
	t.Parallel()
	db, tn := newDatabase(t), newTenant(t, "norte")
	e := openERP(t, db, tn.config())
	require.NoError(t, addPair(t.Context(), e, tn, 1, nil))
	db.exec(t, `ALTER TABLE payments ADD CHECK (state <> 'review')`)

	job := &rivertype.JobRow{Attempt: 1, MaxAttempts: 25, CreatedAt: time.Now()}
	err := e.send(t.Context(), job, row{payments, 1}, func(*maxpay.Client) (*int64, error) { return nil, &maxpay.MismatchError{} })
	assert.Equal(t, "sending, retry", describe(sending, err))
}

func TestAJournalThatIsDownIsRetried(t *testing.T) {
	t.Parallel()
	db, tn := newDatabase(t), newTenant(t, "norte")
	e := openERP(t, db, tn.config())
	db.exec(t, `ALTER TABLE maxpay_journal RENAME TO away`)

	_, _, err := e.clients[tn.name].Transfers.Ensure(t.Context(), maxpay.TransferParams{
		ExternalID: "payment-1", SourceAccountID: maxpaytest.MainAccountID, Amount: tn.payment().Amount, ContactID: 1,
	})
	require.ErrorContains(t, err, "journal")
	job := &rivertype.JobRow{Attempt: 1, MaxAttempts: 25, CreatedAt: time.Now()}
	assert.Equal(t, "sending, retry", describe(decide(err, job, 1)))
}
