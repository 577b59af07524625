package maxpaytest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

func TestReceivableFilters(t *testing.T) {
	a := open(t).seeded()
	branch := a.SeedClient(maxpaytest.Client{BusinessName: "Sucursal", TaxID: "30712345671", BranchExternalCode: "S2"})
	a.SeedAccount(maxpaytest.Account{ClientID: branch.ID})
	for _, r := range []maxpaytest.Receivable{
		{AccountID: 3001, CreationDate: noon.Add(-24 * time.Hour), IssueDate: "2026-05-01", DueDate: "2026-06-01"},
		{AccountID: 3002, CreationDate: noon.Add(-time.Hour), IssueDate: "2026-05-02", Status: "PAID"},
		{AccountID: 3001, CreationDate: noon.Add(-13 * time.Hour), Type: "CREDIT_NOTE", ParentID: 100001},
	} {
		r.Amount = 1
		a.SeedReceivable(r)
	}
	for _, tt := range []struct {
		query string
		want  []int64
		total string
	}{
		{"", []int64{100002, 100003, 100001}, "3"},
		{"count=2&page=2", []int64{100001}, "3"},
		{"count=200&page=9223372036854775807", []int64{}, "3"},
		{"receivableAccountId=3001&count=1", []int64{100003}, "2"},
		{"receivableAccountId=9", []int64{}, "0"},
		{"receivableAccountId=3001&clientId=1002", []int64{}, "0"},
		{"clientId=1002", []int64{100002}, "1"},
		{"status=PAID", []int64{100002}, "1"},
		{"parentReceivableId=100001", []int64{100003}, "1"},
		{"fromDate=2026-05-04", []int64{100002}, "1"},
		{"toDate=2026-05-03", []int64{100003, 100001}, "2"},
		{"fromDate=2026-05-04T02:00:00Z&toDate=2026-05-04T11:00:00-03:00", []int64{100002, 100003}, "2"},
		{"fromDate=2026-05-04T02:00:00.5Z", []int64{100002}, "1"},
		{"fromDate=2026-05-05&toDate=2026-05-01", []int64{}, "0"},
		{"receivableAccountId=3001&fromDate=2026-05-03T13:00:00-03:00", []int64{100003}, "1"},
		{"fromIssueDate=2026-05-02", []int64{100002}, "1"},
		{"toIssueDate=2026-05-01&fromDueDate=2026-06-01&toDueDate=2026-06-01", []int64{100001}, "1"},
	} {
		r := a.get("/v1/receivables?" + tt.query)
		assert.Equal(t, []any{tt.want, tt.total}, []any{r.ids(), r.header.Get("X-Total-Count")}, tt.query)
	}
}

func TestUnlistedFilters(t *testing.T) {
	for _, tt := range []struct {
		behavior                 string
		byExternalID, byNumber   []int64
		transfers                []int64
		externalIDOnTheWire, why string
	}{
		{"plain", []int64{100001}, []int64{100001}, []int64{5001}, "A", ""},
		{"filters-ignored", []int64{100002, 100001}, []int64{100002, 100001}, []int64{5002, 5001}, "A", ""},
		{"filters-refused", nil, nil, nil, "A", "validation"},
		{"drop-external-id", []int64{}, []int64{100001}, []int64{5001}, "", ""},
	} {
		a := behaving(t, tt.behavior).seeded()
		for _, id := range []string{"A", "B"} {
			a.expect("201", create, with(debtBody, fmt.Sprintf(`"externalId":%q,"legalNumber":%[1]q`, id)))
			a.expect("201", "POST /v1/transfers", fmt.Sprintf(`{"type":"OUTGOING_TRANSFER","sourceAccountId":501,"amount":1,
				"currencyCode":"ARS","destination":{"alias":"molino.pagos"},"externalId":%q}`, id))
		}
		r := a.do("GET /v1/receivables?externalId=A&receivableAccountId=3001", "", "")
		assert.Equal(t, []any{tt.byExternalID, tt.why}, []any{r.ids(), r.text("code")}, tt.behavior)
		assert.Equal(t, tt.byNumber, a.do("GET /v1/receivables?legalNumber=A", "", "").ids(), tt.behavior)
		assert.Equal(t, tt.transfers, a.do("GET /v1/transfers?externalId=A", "", "").ids(), tt.behavior)
		assert.Equal(t, tt.externalIDOnTheWire, a.get("/v1/receivables/100001").text("externalId"))
		assert.Equal(t, "A", a.Receivables()[0].ExternalID)
		assert.Empty(t, a.get("/v1/clients?taxId=20301112223").ids(), "a listed filter always applies")
	}
}

func TestUnstableOrderShufflesOnlyTies(t *testing.T) {
	a := behaving(t, "unstable-order").seeded()
	var ids []int64
	for i := range 36 {
		ids = append(ids, a.SeedReceivable(maxpaytest.Receivable{AccountID: 3001, Amount: 1, CreationDate: noon.Add(-time.Duration(i/12) * time.Second)}).ID)
	}
	orders := map[string]bool{}
	for range 20 {
		got := a.get("/v1/receivables?count=200").ids()
		require.Len(t, got, 36)
		for i := 0; i < 36; i += 12 {
			assert.ElementsMatch(t, ids[i:i+12], got[i:i+12])
		}
		orders[fmt.Sprint(got)] = true
	}
	assert.Greater(t, len(orders), 10)
}

func TestMovementFilters(t *testing.T) {
	a := open(t).seeded()
	for i, amount := range []maxpaytest.Cents{20_00, 30_00, 10_00} {
		_, err := a.Deposit(3001, amount, maxpaytest.CounterParty{TaxID: fmt.Sprint(20301112220 + i)})
		require.NoError(t, err)
	}
	for query, want := range map[string][]int64{
		"":                              {50003, 50002, 50001},
		"sort=movementDate":             {50001, 50002, 50003},
		"sort=amount":                   {50003, 50001, 50002},
		"sort=-amount&maxAmount=20":     {50001, 50003},
		"minAmount=20.01":               {50002},
		"counterPartyTaxId=20301112222": {50003},
		"movementType=DEBIT":            {},
		"operationType=WITHDRAW":        {},
		"linkedReceivableId=100001":     {},
		"toDate=2026-05-03":             {},
	} {
		assert.Equal(t, want, a.get("/v1/receivable-accounts/3001/movements?"+query).ids(), query)
	}
}
