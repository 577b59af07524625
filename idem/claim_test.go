package idem_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
)

func TestJournalDecidesTheSecondRun(t *testing.T) {
	changed, revised := payment, payment
	changed.Body = []byte(`{"amount":2}`)
	revised.Key, revised.Supersedes = "k1", []string{"k"}
	for name, tc := range map[string]struct {
		first      transport
		later      time.Duration
		credential string
		req        idem.Request
		sent       bool
		errs       []error
	}{
		"done, a year later":            {first: created, later: 8760 * time.Hour, credential: "new", req: payment},
		"done, another body":            {first: created, req: changed, errs: []error{idem.ErrBodyChanged}},
		"done, a revision":              {first: created, req: revised, sent: true},
		"refused, another body":         {first: refusal, req: changed, sent: true},
		"refused, at the window's end":  {first: refusal, later: 59 * time.Minute, req: payment, sent: true},
		"refused, a day later":          {first: refusal, later: 24 * time.Hour, credential: "new", req: changed, sent: true},
		"rate limited":                  {first: answer(429, ""), later: 24 * time.Hour, req: changed, sent: true},
		"in doubt, inside the window":   {first: lost, later: 54 * time.Minute, req: payment, sent: true},
		"in doubt, inside the margin":   {first: lost, later: 55 * time.Minute, req: payment, errs: []error{idem.ErrOutcomeUnknown, idem.ErrUnsettled}},
		"in doubt, other credentials":   {first: lost, credential: "new", req: payment, errs: []error{idem.ErrOutcomeUnknown, idem.ErrUnsettled}},
		"in doubt, another body":        {first: lost, req: changed, errs: []error{idem.ErrOutcomeUnknown, idem.ErrBodyChanged}},
		"in doubt, a revision is asked": {first: lost, req: revised, errs: []error{idem.ErrOutcomeUnknown}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				journal := newMemory()
				_, _ = newSender(t, tc.first, journal.option, attempts(1)).Send(t.Context(), payment)
				time.Sleep(tc.later)

				server := play(created)
				resp, err := newSender(t, server, journal.option, func(c *idem.Config) { c.Credential = tc.credential }).Send(t.Context(), tc.req)
				assert.Equal(t, tc.sent, len(server.times) == 1)
				for _, want := range tc.errs {
					require.ErrorIs(t, err, want)
					assert.False(t, idem.TryLater(err))
				}
				if tc.errs == nil {
					require.NoError(t, err)
					assert.JSONEq(t, `{"id":1}`, string(resp.Body))
					assert.Equal(t, !tc.sent, resp.Journaled)
					assert.Equal(t, idem.Done, journal.entries[tc.req.Key].State)
				}
			})
		})
	}
}

func TestFirstSendTimeIsNotReset(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		journal, server, start := newMemory(), play(refusal, lost), time.Now()
		for range 5 {
			_, err := newSender(t, server, journal.option, attempts(1)).Send(t.Context(), payment)
			require.Error(t, err)
			assert.Equal(t, start, journal.entries["k"].FirstSent)
			time.Sleep(20 * time.Minute)
		}
		assert.Len(t, server.times, 3)
	})
}

func TestAnEarlierDoubtSurvivesARunThatIsTurnedAway(t *testing.T) {
	journal := newMemory()
	for _, server := range []transport{lost, answer(401, ""), reuse} {
		_, err := newSender(t, server, journal.option, attempts(1)).Send(t.Context(), payment)
		require.ErrorIs(t, err, idem.ErrOutcomeUnknown)
		assert.Equal(t, idem.InDoubt, journal.entries["k"].State)
	}
}

func TestACallDoesNotFreeAnEntryThatAnotherHasSent(t *testing.T) {
	journal := newMemory()
	overtaken := func(r *http.Request) (*http.Response, error) {
		_, err := newSender(t, lost, journal.option, attempts(1)).Send(t.Context(), payment)
		require.ErrorIs(t, err, idem.ErrOutcomeUnknown)
		return answer(403, "")(r)
	}
	_, err := newSender(t, transport(overtaken), journal.option).Send(t.Context(), payment)
	require.ErrorIs(t, err, idem.ErrOutcomeUnknown)
	assert.Equal(t, idem.InDoubt, journal.entries["k"].State)
}

func TestARefusalDoesNotFreeAnEntryThatAnotherIsSending(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		journal := newMemory()
		refuse := func() error {
			_, err := newSender(t, refusal, journal.option).Send(t.Context(), payment)
			return err
		}
		killed := func(*http.Request) (*http.Response, error) {
			for range 6 {
				require.ErrorIs(t, refuse(), idem.ErrOutcomeUnknown)
				assert.Equal(t, idem.InDoubt, journal.entries["k"].State)
				time.Sleep(time.Minute)
			}
			require.NotErrorIs(t, refuse(), idem.ErrOutcomeUnknown, "nothing can be in flight for so long")
			assert.Equal(t, idem.Refused, journal.entries["k"].State)
			return nil, errLost
		}
		_, err := newSender(t, transport(killed), journal.option, attempts(1)).Send(t.Context(), payment)
		require.ErrorIs(t, err, idem.ErrOutcomeUnknown)
		assert.Equal(t, idem.InDoubt, journal.entries["k"].State, "a call that does report back puts its doubt back")
	})
}

func TestARefusalClearsTheDoubtOfACallThatHasEnded(t *testing.T) {
	journal := newMemory()
	for _, want := range []idem.State{idem.InDoubt, idem.Refused} {
		_, err := newSender(t, map[idem.State]transport{idem.InDoubt: lost, idem.Refused: refusal}[want], journal.option, attempts(1)).Send(t.Context(), payment)
		require.Error(t, err)
		assert.Equal(t, want, journal.entries["k"].State)
	}
}

func TestARevisionRetiresTheEarlierOnes(t *testing.T) {
	server := play(refusal, created)
	s := newSender(t, server, newMemory().option)
	revised := payment
	revised.Key, revised.Supersedes = "k1", []string{"k"}
	_, err := s.Send(t.Context(), payment)
	require.Error(t, err)
	_, err = s.Send(t.Context(), revised)
	require.NoError(t, err)
	_, err = s.Send(t.Context(), payment)
	require.ErrorIs(t, err, idem.ErrSuperseded)
	assert.Len(t, server.times, 2)
}

func TestAJournalThatCannotBeWrittenStopsTheSend(t *testing.T) {
	journal, server := newMemory(), play(created)
	journal.writes = 0
	_, err := newSender(t, server, journal.option).Send(t.Context(), payment)
	require.ErrorIs(t, err, errDiskFull)
	assert.NotErrorIs(t, err, idem.ErrOutcomeUnknown)
	assert.Empty(t, server.times)
}

func TestASuccessThatCannotBeRecordedStaysInDoubt(t *testing.T) {
	journal := newMemory()
	journal.writes = 1
	_, err := newSender(t, created, journal.option).Send(t.Context(), payment)
	require.NoError(t, err)
	assert.Equal(t, idem.InDoubt, journal.entries["k"].State)
}

// The values were computed with sha256sum.
func TestEntryIsAStoredFormat(t *testing.T) {
	journal := newMemory()
	_, err := newSender(t, created, journal.option, func(c *idem.Config) {
		c.BaseURL, c.Company, c.Credential = "http://LOCALHOST:80/v1/", "demo", "secret"
	}).Send(t.Context(), payment)
	require.NoError(t, err)
	e := journal.entries["k"]
	assert.Equal(t, idem.EntryID{BaseURL: "http://localhost/v1", Company: "demo", Key: "k"}, e.EntryID)
	assert.Equal(t, "039a46165b0f35ea0544683a3609ae11c0ebd4c6f651cfeefa33589a7d388c78", e.BodyDigest)
	assert.Equal(t, "2bb80d537b1da3e38bd30361aa855686bde0eacd7162fef6a25fe97bf527a25b", e.CredentialDigest)
}

type silentJournal struct{ idem.Journal }

func (silentJournal) Get(ctx context.Context, _ idem.EntryID) (idem.Entry, error) {
	<-ctx.Done()
	return idem.Entry{}, ctx.Err()
}

func TestAJournalThatNeverAnswersEndsTheCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := newSender(t, created, using(silentJournal{})).Send(t.Context(), payment)
		require.ErrorContains(t, err, "reading the journal: no answer within 45s")
		assert.NotErrorIs(t, err, context.DeadlineExceeded)
		assert.True(t, idem.TryLater(err))
	})
}
