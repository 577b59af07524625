package maxpay_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
)

func TestParseAmount(t *testing.T) {
	for text, want := range map[string]string{
		"8.4": "8.40", "19.99": "19.99", "73674477.99": "73674477.99", "12500": "12500.00", "-0.05": "-0.05", "-0": "0.00",
		"1.2300": "1.23", "7.367447799E7": "73674477.99", "9999999999999999.99": "9999999999999999.99",
	} {
		a, err := maxpay.ParseAmount(text)
		require.NoError(t, err)
		assert.Equal(t, want, a.String())
	}
	for _, text := range []string{"", "abc", "1,50", "1.234,50", " 1", ".-5", "1.", "NaN", "1e999999999", "10000000000000000", "0x10", "45.000", "1.500"} {
		_, err := maxpay.ParseAmount(text)
		assert.Error(t, err, text)
	}
	for _, text := range []string{"1.005", "0.001", "1e-3", "8.400000000000000000000000000001"} {
		_, err := maxpay.ParseAmount(text)
		assert.ErrorIs(t, err, maxpay.ErrFractionOfCent, text)
	}
	_, err := maxpay.AmountFromDecimal(decimal.RequireFromString("0.125"))
	assert.ErrorIs(t, err, maxpay.ErrFractionOfCent)
}

func TestAmountJSONRefusesWhatIsNotAnAmount(t *testing.T) {
	for _, text := range []string{`"abc"`, `true`, `{}`, `[1]`, `1.005`, `""`} {
		assert.Error(t, json.Unmarshal([]byte(text), new(maxpay.Amount)), text)
	}
}

func TestAmountsRoundTripThroughTheServer(t *testing.T) {
	inBubble(t, func(t *testing.T, w world) {
		random := rand.New(rand.NewPCG(1, 2))
		cents := []int64{8_40, 19_99, 73674477_99}
		for range 500 {
			cents = append(cents, 1+random.Int64N(int64(1)<<(1+random.IntN(48))))
		}
		for i, c := range cents {
			p := w.invoice()
			p.ExternalID, p.LegalNumber = "", fmt.Sprint(i)
			p.Amount = maxpay.MustParseAmount(fmt.Sprintf("%d.%02d", c/100, c%100))
			fromCents, err := maxpay.AmountFromCents(c)
			require.NoError(t, err)
			require.Equal(t, p.Amount, fromCents)
			r, err := w.Receivables.Create(t.Context(), p)
			require.NoError(t, err)
			require.Equal(t, p.Amount, r.Amount)
		}
		for i, stored := range w.fake.Receivables() {
			require.EqualValues(t, cents[i], stored.Amount)
		}
	})
}

// math/big is the independent judge of what the text means.
func FuzzAmount(f *testing.F) {
	for _, seed := range []string{"8.40", "-19.99", "73674477.99", "1e2", "1.005", ".-5", "+1", "1E+16", "99999999999999999999e-4"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, err := maxpay.ParseAmount(text)
		if err != nil {
			return
		}
		exact, ok := new(big.Rat).SetString(text)
		require.True(t, ok)
		require.Zero(t, exact.Cmp(big.NewRat(a.Cents(), 100)))
		encoded, err := json.Marshal(a)
		require.NoError(t, err)
		var back maxpay.Amount
		require.NoError(t, json.Unmarshal(encoded, &back))
		require.Equal(t, a, back)
	})
}

func FuzzDate(f *testing.F) {
	for _, seed := range []string{"2026-05-30", "2024-02-29", "2026-04-31", "0001-01-01", "0000-01-01", "2026-5-3", "+026-05-30", "2026-+5-30", "2026-05-3 ", "2026-13-01", "2026/05/30", "2_26-05-30"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := maxpay.ParseDate(text)
		reference, referenceErr := time.Parse(time.DateOnly, text)
		require.Equal(t, referenceErr == nil && reference.Year() > 0, err == nil)
		if err == nil {
			require.Equal(t, text, d.String())
			require.Equal(t, text, d.Time(time.UTC).Format(time.DateOnly))
		}
	})
}

func TestDates(t *testing.T) {
	for _, text := range []string{"", "2026-04-31", "2026-02-29", "30/05/2026", "2026-05-30T00:00:00Z", "0000-01-01"} {
		_, err := maxpay.ParseDate(text)
		assert.Error(t, err, text)
	}
	lateInBuenosAires := time.Date(2026, 5, 30, 23, 30, 0, 0, time.FixedZone("", -3*3600))
	day := maxpay.DateOf(lateInBuenosAires)
	assert.Equal(t, "2026-05-30", day.String())
	assert.Equal(t, "2026-06-29", day.AddDays(30).String())
	assert.Equal(t, -1, day.Cmp(day.AddDays(2)))
	assert.True(t, maxpay.Date{}.AddDays(1).IsZero())
}

func TestADayWithNoMidnightStartsOnThatDay(t *testing.T) {
	for zone, want := range map[string]string{
		"America/Argentina/Buenos_Aires": "2008-10-19T01:00:00-02:00",
		"America/Santiago":               "2024-09-08T01:00:00-03:00",
		"Asia/Beirut":                    "2024-03-31T01:00:00+03:00",
	} {
		location, err := time.LoadLocation(zone)
		require.NoError(t, err)
		day := maxpay.MustParseDate(want[:len(time.DateOnly)])
		assert.Equal(t, want, day.Time(location).Format(time.RFC3339))
	}
}

func TestAddAndSubAreExact(t *testing.T) {
	for _, tt := range []struct{ a, b, sum string }{
		{"0.10", "0.20", "0.30"},
		{"8.40", "-19.99", "-11.59"},
		{"9999999999999999.98", "0.01", "9999999999999999.99"},
		{"-9999999999999999.98", "-0.01", "-9999999999999999.99"},
	} {
		a, b := maxpay.MustParseAmount(tt.a), maxpay.MustParseAmount(tt.b)
		sum, err := a.Add(b)
		require.NoError(t, err)
		assert.Equal(t, tt.sum, sum.String())
		difference, err := sum.Sub(b)
		require.NoError(t, err)
		assert.Equal(t, a, difference)
	}
}

func TestAResultOutOfRangeIsAnError(t *testing.T) {
	largest, smallest := maxpay.MustParseAmount("9999999999999999.99"), maxpay.MustParseAmount("-9999999999999999.99")
	cent := maxpay.MustParseAmount("0.01")
	for name, calculate := range map[string]func() (maxpay.Amount, error){
		"a cent above":   func() (maxpay.Amount, error) { return largest.Add(cent) },
		"a cent below":   func() (maxpay.Amount, error) { return smallest.Sub(cent) },
		"twice above":    func() (maxpay.Amount, error) { return largest.Sub(smallest) },
		"twice below":    func() (maxpay.Amount, error) { return smallest.Add(smallest) },
		"smallest int64": func() (maxpay.Amount, error) { return maxpay.AmountFromCents(math.MinInt64) },
	} {
		_, err := calculate()
		assert.ErrorContains(t, err, "out of range", name)
	}
}
