package maxpay_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/jarcoal/httpmock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

var kioskBranch = maxpay.ClientParams{
	BusinessName: "Kiosco Sur", TaxID: kioskTaxID, DocumentType: maxpay.CUIL, Email: "pagos@kiosco.example",
	BranchExternalCode: "SUC-2", BranchDescription: "Sur", BranchReferenceAddress: "Mitre 100",
}

// updateCase is one update of a record that has its optional fields set.
type updateCase struct {
	// changes are the members that must change, with their new JSON: "" if cleared.
	changes map[string]string
	// resolved is a member that the server must change by itself.
	resolved string
	// setUp stores the record, and returns the update and the way to read it.
	setUp func(t *testing.T, w world) (update, get func() (maxpay.Record, error))
}

func clientUpdate(p maxpay.ClientParams, opts ...maxpay.CallOption) func(*testing.T, world) (update, get func() (maxpay.Record, error)) {
	return func(t *testing.T, w world) (update, get func() (maxpay.Record, error)) {
		r, err := w.Clients.Create(t.Context(), kioskBranch)
		require.NoError(t, err)
		return func() (maxpay.Record, error) { return w.Clients.Update(t.Context(), r.ID, p, opts...) },
			func() (maxpay.Record, error) { return w.Clients.Get(t.Context(), r.ID) }
	}
}

func newDriver(t *testing.T, w world, taxID string, parentID int64) *maxpay.Associate {
	a, err := w.Associates.Create(t.Context(), maxpay.AssociateParams{
		Type: "DRIVER", Name: "Ana", LastName: "Muñoz", Email: "ana@pena.example", TaxID: taxID,
		DocumentNumber: "23456789", Phone: "+5491155550000", Address: "Mitre 200", ParentID: parentID,
	})
	require.NoError(t, err)
	return a
}

func associateUpdate(p maxpay.AssociateParams, opts ...maxpay.CallOption) func(*testing.T, world) (update, get func() (maxpay.Record, error)) {
	return func(t *testing.T, w world) (update, get func() (maxpay.Record, error)) {
		r := newDriver(t, w, "27234567891", newDriver(t, w, "20123456786", 0).ID)
		return func() (maxpay.Record, error) { return w.Associates.Update(t.Context(), r.ID, p, opts...) },
			func() (maxpay.Record, error) { return w.Associates.Get(t.Context(), r.ID) }
	}
}

func contactUpdate(p maxpay.ContactParams) func(*testing.T, world) (update, get func() (maxpay.Record, error)) {
	return func(t *testing.T, w world) (update, get func() (maxpay.Record, error)) {
		saved := maxpay.ContactParams{Name: "Molino Norte", TaxID: kioskTaxID, Alias: "molino.norte"}
		if p.Alias != "" {
			saved.CBUCVU, saved.Alias = "0110000000000000000017", ""
		}
		r, err := w.Contacts.Create(t.Context(), saved)
		require.NoError(t, err)
		return func() (maxpay.Record, error) { return w.Contacts.Update(t.Context(), r.ID, p) },
			func() (maxpay.Record, error) { return w.Contacts.Get(t.Context(), r.ID) }
	}
}

func webhookUpdate(p maxpay.WebhookParams) func(*testing.T, world) (update, get func() (maxpay.Record, error)) {
	return func(t *testing.T, w world) (update, get func() (maxpay.Record, error)) {
		r, err := w.Webhooks.Create(t.Context(), maxpay.WebhookParams{URL: "https://127.0.0.1:0/old", Events: []string{"settlement.completed"}})
		require.NoError(t, err)
		return func() (maxpay.Record, error) { return w.Webhooks.Update(t.Context(), r.ID, p) },
			func() (maxpay.Record, error) { return w.Webhooks.Get(t.Context(), r.ID) }
	}
}

func receivableUpdate(changes string, opts ...maxpay.CallOption) func(*testing.T, world) (update, get func() (maxpay.Record, error)) {
	return func(t *testing.T, w world) (update, get func() (maxpay.Record, error)) {
		p := w.invoice()
		p.Description, p.ExternalRoutingCode, p.AttachmentURI = "Mayo", "R-7", "https://erp.example/f.pdf"
		p.IssueDate, p.DueDate, p.ReceivableDate = wireDate("2099-05-14"), wireDate("2099-05-30"), wireDate("2099-05-15")
		p.InvoiceData = maxpay.InvoiceData{PointOfSale: "0001", AuthCode: "74123456789012"}
		r, err := w.Receivables.Create(t.Context(), p)
		require.NoError(t, err)
		return func() (maxpay.Record, error) {
				return w.Receivables.Update(t.Context(), r.ID, []byte(changes), opts...)
			},
			func() (maxpay.Record, error) { return w.Receivables.Get(t.Context(), r.ID) }
	}
}

var updateCases = map[string]updateCase{
	"client's name": {
		changes: map[string]string{"businessName": `"Kiosco Norte"`},
		setUp:   clientUpdate(maxpay.ClientParams{BusinessName: "Kiosco Norte", TaxID: "30-71234567-1"}),
	},
	"client's email cleared": {
		changes: map[string]string{"email": ""},
		setUp:   clientUpdate(maxpay.ClientParams{}, maxpay.WithCleared("email", "externalId")),
	},
	"associate's phone, and parent cleared": {
		changes: map[string]string{"phone": `"+5491155551111"`, "parentAssociateId": ""},
		setUp:   associateUpdate(maxpay.AssociateParams{Phone: "+5491155551111"}, maxpay.WithCleared("parentAssociateId")),
	},
	"contact's name": {
		changes: map[string]string{"name": `"Molino Sur"`},
		setUp:   contactUpdate(maxpay.ContactParams{Name: "Molino Sur"}),
	},
	"contact's alias": {
		changes: map[string]string{"alias": `"molino.sur"`}, resolved: "cbuCvu",
		setUp: contactUpdate(maxpay.ContactParams{Alias: "molino.sur"}),
	},
	"contact's CBU": {
		changes: map[string]string{"cbuCvu": `"0110000000000000000024"`}, resolved: "alias",
		setUp: contactUpdate(maxpay.ContactParams{CBUCVU: "0110000000000000000024"}),
	},
	"webhook's URL": {
		changes: map[string]string{"url": `"https://127.0.0.1:0/new"`},
		setUp:   webhookUpdate(maxpay.WebhookParams{URL: "https://127.0.0.1:0/new"}),
	},
	"webhook's events": {
		changes: map[string]string{"events": `["receivable.paid"]`},
		setUp:   webhookUpdate(maxpay.WebhookParams{Events: []string{"receivable.paid"}}),
	},
	"receivable's amount, and due date cleared": {
		changes: map[string]string{"amount": `8.40`, "dueDate": ""},
		setUp:   receivableUpdate(`{"amount":8.4}`, maxpay.WithCleared("dueDate")),
	},
	"part of a receivable's fiscal data": {
		changes: map[string]string{"invoiceData": `{"pointOfSale":"0001","authCode":"75"}`},
		setUp:   receivableUpdate(`{"invoiceData":{"authCode":"75"}}`),
	},
}

// shownMembers returns the JSON of each member of what get reads, less the time of its last change.
func shownMembers(t *testing.T, get func() (maxpay.Record, error)) map[string]string {
	t.Helper()
	record, err := get()
	require.NoError(t, err)
	encoded, err := json.Marshal(record)
	require.NoError(t, err)
	var raw map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(encoded, &raw))
	shown := map[string]string{}
	for name, value := range raw {
		shown[name] = string(value)
	}
	delete(shown, "modificationDate")
	return shown
}

func (w world) countRequests(method string) (n int) {
	for _, r := range w.fake.Requests() {
		if r.Method == method {
			n++
		}
	}
	return n
}

func differingFields(differences []maxpay.Difference) (names []string) {
	for _, d := range differences {
		names = append(names, d.Field)
	}
	return names
}

func forEachUpdate(t *testing.T, b maxpaytest.Behavior, test func(*testing.T, world, updateCase)) {
	for name, tc := range updateCases {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w world) { test(t, w, tc) }, maxpaytest.WithBehavior(b))
		})
	}
}

func TestAnUpdateChangesOnlyWhatWasAskedAndOnlyOnce(t *testing.T) {
	for name, b := range map[string]maxpaytest.Behavior{
		"replaces":          {Put: maxpaytest.PutReplaces},
		"merges":            {Put: maxpaytest.PutMerges},
		"odd values":        {OddValues: true},
		"drops external id": {DropExternalID: true},
	} {
		t.Run(name, func(t *testing.T) {
			forEachUpdate(t, b, func(t *testing.T, w world, tc updateCase) {
				update, get := tc.setUp(t, w)
				want := shownMembers(t, get)
				reads := w.countRequests("GET")
				got := shownMembers(t, update)
				assert.Equal(t, reads+2, w.countRequests("GET"))

				for name, value := range tc.changes {
					want[name] = value
					if value == "" {
						delete(want, name)
					}
				}
				if tc.resolved != "" {
					assert.NotContains(t, []string{"", want[tc.resolved]}, got[tc.resolved])
					want[tc.resolved] = got[tc.resolved]
				}
				assert.Equal(t, want, got)
				assert.Equal(t, want, shownMembers(t, get))
				assert.Equal(t, want, shownMembers(t, update))
				assert.Equal(t, 1, w.countRequests("PUT"))
			})
		})
	}
}

func TestAnIgnoredUpdateNamesItsFields(t *testing.T) {
	forEachUpdate(t, maxpaytest.Behavior{Put: maxpaytest.PutIgnored}, func(t *testing.T, w world, tc updateCase) {
		update, get := tc.setUp(t, w)
		err := second(update())
		ignored := as[*maxpay.UpdateError](t, err)
		assert.Len(t, ignored.NotApplied, len(tc.changes))
		for name := range tc.changes {
			assert.Contains(t, differingFields(ignored.NotApplied), name)
			assert.ErrorContains(t, err, name)
		}
		assert.Empty(t, ignored.Lost)
		assert.NotContains(t, err.Error(), "https")
		assert.False(t, maxpay.TryLater(err))
		stored, err := get()
		require.NoError(t, err)
		assert.Equal(t, stored, ignored.Stored)
	})
}

func TestARefusedUpdateIsTheServersError(t *testing.T) {
	forEachUpdate(t, maxpaytest.Behavior{Put: maxpaytest.PutRefused}, func(t *testing.T, w world, tc updateCase) {
		update, _ := tc.setUp(t, w)
		err := second(update())
		assert.Equal(t, 405, as[*maxpay.APIError](t, err).StatusCode)
		assert.NotErrorIs(t, err, maxpay.ErrOutcomeUnknown)
	})
}

func TestAnUnansweredUpdateIsDoneOnlyIfItShows(t *testing.T) {
	forEachUpdate(t, maxpaytest.Behavior{}, func(t *testing.T, w world, tc updateCase) {
		update, _ := tc.setUp(t, w)
		w.fake.Inject(maxpaytest.Fault{Method: "PUT", Kind: maxpaytest.FailBefore, Status: 502, Times: -1})
		require.ErrorIs(t, second(update()), maxpay.ErrOutcomeUnknown)

		w.fake.ClearFaults()
		w.fake.Inject(maxpaytest.Fault{Method: "PUT", Kind: maxpaytest.FailAfter, Times: -1})
		got := shownMembers(t, update)
		for name, value := range tc.changes {
			assert.Equal(t, value, got[name])
		}
	})
}

func TestAnUpdateThatCannotBeReadBackIsUnknown(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		update, _ := clientUpdate(maxpay.ClientParams{BusinessName: "Kiosco Norte"})(t, w)
		w.fake.Inject(maxpaytest.Fault{Method: "GET", Status: 403})
		require.NotErrorIs(t, second(update()), maxpay.ErrOutcomeUnknown)
		assert.Zero(t, w.countRequests("PUT"))

		w.fake.Inject(maxpaytest.Fault{Method: "GET", Status: 403, Skip: 1})
		assert.ErrorIs(t, second(update()), maxpay.ErrOutcomeUnknown)
	})
}

func TestRenamingAClientMakesNoSecondClientOrCVU(t *testing.T) {
	underEachBehavior(t, func(t *testing.T, w world, b maxpaytest.Behavior) {
		account, _, err := w.Accounts.EnsureForClient(t.Context(), kioskBranch)
		require.NoError(t, err)
		clients, accounts := len(w.fake.Clients()), len(w.fake.Accounts())

		_, err = w.Clients.Update(t.Context(), account.ClientID(), maxpay.ClientParams{BusinessName: "Kiosco Norte", TaxID: kioskTaxID})
		assert.Equal(t, b.Put == maxpaytest.PutReplaces || b.Put == maxpaytest.PutMerges, err == nil, err)

		renamed := kioskBranch
		renamed.BusinessName = "Kiosco Norte"
		again, created, err := w.Accounts.EnsureForClient(t.Context(), renamed)
		require.NoError(t, err)
		assert.False(t, created)
		assert.Equal(t, account.ID, again.ID)
		assert.Len(t, w.fake.Clients(), clients)
		assert.Len(t, w.fake.Accounts(), accounts)
	})
}

// editedInto returns a client whose server shows before until it gets a PUT, and then after.
func editedInto(t *testing.T, before, after string) (c *maxpay.Client, sent *string) {
	sent = new(string)
	c, _ = mocked(t, func(r *http.Request) (*http.Response, error) {
		if r.Method == http.MethodPut {
			body, err := io.ReadAll(r.Body)
			*sent, before = string(body), after
			return httpmock.NewStringResponse(204, ""), err
		}
		return httpmock.NewStringResponse(200, before), nil
	})
	return c, sent
}

func TestAnUpdateKeepsABranchThatTheServerNests(t *testing.T) {
	const before = `{"id":1,"businessName":"A","branchExternalCode":null,"branch":{"id":9,"externalCode":"SUC-2","description":"Sur"}}`
	c, sent := editedInto(t, before, strings.Replace(before, `"A"`, `"B"`, 1))
	require.NoError(t, second(c.Clients.Update(t.Context(), 1, maxpay.ClientParams{BusinessName: "B"})))
	assert.JSONEq(t, `{"businessName":"B","branchExternalCode":"SUC-2","branchDescription":"Sur"}`, *sent)
}

func TestAnUpdateReportsAFieldThatWasLost(t *testing.T) {
	c, _ := editedInto(t, `{"id":1,"businessName":"A","email":"a@kiosco.example"}`, `{"id":1,"businessName":"B","documentType":"CUIT"}`)
	_, err := c.Clients.Update(t.Context(), 1, maxpay.ClientParams{BusinessName: "B"})
	assert.Equal(t, []maxpay.Difference{{Field: "email", Wanted: "a@kiosco.example"}}, as[*maxpay.UpdateError](t, err).Lost)
	require.EqualError(t, err, "maxpay: the server accepted the update of record 1, but did not keep email")

	c, _ = editedInto(t, `{"id":1,"owner":{"type":"CLIENT","id":3}}`, `{"id":1,"owner":{"type":"ASSOCIATE","id":4}}`)
	_, err = c.Accounts.AttachAssociate(t.Context(), 1, 4)
	assert.Equal(t, []maxpay.Difference{{Field: "clientId", Wanted: "3"}}, as[*maxpay.UpdateError](t, err).Lost)
}

func TestTheOrderOfEventsAndTheCaseOfAnAliasAreNoChange(t *testing.T) {
	c, sent := editedInto(t, `{"id":1,"alias":"molino.norte","cbuCvu":"0110000000000000000017","events":["a","b"]}`, "")
	require.NoError(t, second(c.Webhooks.Update(t.Context(), 1, maxpay.WebhookParams{Events: []string{"b", "a", "b"}})))
	require.NoError(t, second(c.Contacts.Update(t.Context(), 1, maxpay.ContactParams{Alias: "Molino.Norte"})))
	assert.Empty(t, *sent)

	c, _ = editedInto(t, `{"id":1,"alias":"molino.norte"}`, `{"id":1,"alias":"molino.sur"}`)
	assert.NoError(t, second(c.Contacts.Update(t.Context(), 1, maxpay.ContactParams{Alias: "Molino.Sur"})))
}

func TestAnExternalIDThatTheServerDropsIsNotConfirmed(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		update, _ := receivableUpdate(`{"externalId":"other","description":"Junio"}`)(t, w)
		assert.Equal(t, []string{"externalId"}, differingFields(as[*maxpay.UpdateError](t, second(update())).NotApplied))
	}, maxpaytest.WithBehavior(maxpaytest.Behavior{DropExternalID: true}))
}

func TestAttachAssociateIsConfirmedAndSentOnce(t *testing.T) {
	underEachBehavior(t, func(t *testing.T, w world, b maxpaytest.Behavior) {
		driver := newDriver(t, w, "27234567891", 0)
		account, err := w.Accounts.AttachAssociate(t.Context(), w.account, driver.ID)
		switch b.Put {
		case maxpaytest.PutRefused:
			assert.Equal(t, 405, as[*maxpay.APIError](t, err).StatusCode)
		case maxpaytest.PutIgnored:
			assert.Equal(t, []string{"associateId"}, differingFields(as[*maxpay.UpdateError](t, err).NotApplied))
		default:
			require.NoError(t, err)
			assert.Equal(t, driver.ID, account.AssociateID())
			assert.NotZero(t, account.ClientID())
			require.NoError(t, second(w.Accounts.AttachAssociate(t.Context(), w.account, driver.ID)))
		}
		assert.Equal(t, 1, w.countRequests("PUT"))
	})
}

func TestSavingARouteKeepsEachDatesAssociate(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		sheets := []maxpay.RouteSettlementParams{
			{RouteCode: "R-7", Date: wireDate("2026-05-15"), AssociateID: newDriver(t, w, "27234567891", 0).ID},
			{RouteCode: "R-7", AssociateID: newDriver(t, w, "20123456786", 0).ID},
		}
		for _, p := range sheets {
			require.NoError(t, second(w.RouteSettlements.Save(t.Context(), p)))
		}
		for _, p := range sheets {
			sheet, err := w.RouteSettlements.Save(t.Context(), maxpay.RouteSettlementParams{RouteCode: p.RouteCode, Date: p.Date})
			require.NoError(t, err)
			assert.Equal(t, p.AssociateID, sheet.AssociateID)
		}
		assert.Len(t, w.requests("POST", "/v1/route-settlements"), 2)

		w.fake.Inject(maxpaytest.Fault{Method: "POST", Kind: maxpaytest.FailAfter, Times: -1})
		assert.NoError(t, second(w.RouteSettlements.Save(t.Context(), maxpay.RouteSettlementParams{RouteCode: "R-8"})))
	})
}

func TestARouteThatKeepsItsAssociateWhenClearedIsAnError(t *testing.T) {
	c, _ := mocked(t, httpmock.NewStringResponder(200, `{"id":1,"routeCode":"R-7","date":"2026-05-15","associateId":4}`))
	p := maxpay.RouteSettlementParams{RouteCode: "R-7", Date: wireDate("2026-05-15")}
	_, err := c.RouteSettlements.Save(t.Context(), p, maxpay.WithCleared("associateId"))
	assert.Equal(t, []maxpay.Difference{{Field: "associateId", Stored: "4"}}, as[*maxpay.UpdateError](t, err).NotApplied)
}

func TestABadUpdateIsRefusedBeforeAnyRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, mock := mocked(t, httpmock.NewStringResponder(404, ""))
		ctx := t.Context()
		client := func(p maxpay.ClientParams, opts ...maxpay.CallOption) error {
			return second(c.Clients.Update(ctx, 1, p, opts...))
		}
		receivable := func(changes string) error { return second(c.Receivables.Update(ctx, 1, []byte(changes))) }
		for _, tc := range []struct {
			field string
			err   error
		}{
			{"mail", client(maxpay.ClientParams{}, maxpay.WithCleared("mail"))},
			{"taxId", client(maxpay.ClientParams{}, maxpay.WithCleared("email"), maxpay.WithCleared("taxId"))},
			{"email", client(maxpay.ClientParams{Email: "a@kiosco.example"}, maxpay.WithCleared("email"))},
			{"businessName", client(maxpay.ClientParams{BusinessName: " "})},
			{"businessName", client(maxpay.ClientParams{BusinessName: "PE\xd1A"})},
			{"taxId", client(maxpay.ClientParams{TaxID: "123"})},
			{"documentType", client(maxpay.ClientParams{DocumentType: "DNI"})},
			{"revision", client(kiosk, maxpay.WithRevision(1))},
			{"id", second(c.Clients.Update(ctx, 0, kiosk))},
			{"email", second(c.Clients.Create(ctx, kiosk, maxpay.WithCleared("email")))},
			{"parentAssociateId", second(c.Associates.Update(ctx, 1, maxpay.AssociateParams{ParentID: -1}))},
			{"cbuCvu", second(c.Contacts.Update(ctx, 1, maxpay.ContactParams{CBUCVU: "0110000000000000000017", Alias: "molino.norte"}))},
			{"alias", second(c.Contacts.Update(ctx, 1, maxpay.ContactParams{}, maxpay.WithCleared("alias")))},
			{"url", second(c.Webhooks.Update(ctx, 1, maxpay.WebhookParams{URL: "http://erp.example"}))},
			{"legalNumber", second(c.Receivables.Update(ctx, 1, nil, maxpay.WithCleared("legalNumber")))},
			{"body", receivable(`[]`)},
			{"body", receivable(`null`)},
			{"body", receivable(`{"amount":1,"amount":2}`)},
			{"duedate", receivable(`{"duedate":"2026-05-30"}`)},
			{"status", receivable(`{"status":"PAID"}`)},
			{"invoiceData.cae", receivable(`{"invoiceData":{"cae":"75"}}`)},
			{"amount", receivable(`{"amount":7.407}`)},
			{"amount", receivable(`{"amount":-1}`)},
			{"dueDate", receivable(`{"dueDate":"30/05/2026"}`)},
			{"dueDate", receivable(`{"dueDate":null}`)},
			{"description", receivable(`{"description":""}`)},
			{"attachmentUri", receivable(`{"attachmentUri":"f.pdf"}`)},
		} {
			assert.Equal(t, tc.field, as[*maxpay.ValidationError](t, tc.err).Field)
		}
		assert.Zero(t, mock.GetTotalCallCount())
	})
}
