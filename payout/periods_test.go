package payout_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/payout"
)

const rent = "molino.sur 100"

func TestASheetUnderAnotherNameIsPaidOnlyIfSomethingShowsANewPayment(t *testing.T) {
	for _, test := range []struct {
		name, firstRun, first, secondRun, second string
		after                                    time.Duration
		want                                     string
	}{
		{"past the week", "mayo", rent, "mayo bis", rent, 8 * day, "held"},
		{"months later", "pagos", rent, "pagos 2", rent, 200 * day, "held"},
		{"another month, too soon", "mayo", rent, "junio", rent, 8 * day, "held"},
		{"the same month in figures", "mayo", rent, "2026-05", rent, 25 * day, "held"},
		{"the month in which it was paid", "pagos", rent, "pagos mayo", rent, 25 * day, "held"},
		{"ids added", "mayo", rent, "", rent + " id=A", 30 * day, "held"},
		{"ids removed", "", rent + " id=A", "pagos", rent, 30 * day, "held"},
		{"the same invoice", "mayo", rent + " desc=0002-00000011", "junio", rent + " desc=0002-00000011", 30 * day, "held"},
		{"last month's description", "mayo", rent + " desc=mayo", "junio", rent + " desc=Mayo", 30 * day, "held"},

		{"the next month", "alquiler mayo", rent + " desc=local", "alquiler junio", rent + " desc=local", 25 * day, "paid"},
		{"the next month in figures", "05/2026", rent, "202606", rent, 30 * day, "paid"},
		{"the first name with a month", "pagos", rent, "pagos 2026-06", rent, 30 * day, "paid"},
		{"a year later", "mayo 2026", rent, "mayo 2027", rent, 360 * day, "paid"},
		{"another description", "a", rent + " desc=semana-1", "b", rent + " desc=semana-2", 8 * day, "paid"},
		{"a later date", "a", rent, "b", rent + " date=2026-05-12", 8 * day, "paid"},
		{"ids of their own", "", rent + " id=A", "", rent + " id=B", 8 * day, "paid"},
	} {
		inCompany(t, test.name, func(t *testing.T, c company) {
			c.pay(test.first, payout.Options{Run: test.firstRun})
			c.Advance(test.after)

			require.Equal(t, test.want, outcomes(c.pay(test.second, payout.Options{Run: test.secondRun})))

			c.pay(test.second, payout.Options{Run: test.secondRun, AllowRepeat: true})
			assert.Equal(t, []string{"100", "100"}, c.moved())
		})
	}
}

func TestMonthlyPaymentsNeedOnlyTheMonthInTheirName(t *testing.T) {
	inCompany(t, "two years", func(t *testing.T, c company) {
		for range 24 {
			name := "alquiler " + c.Now().Format("2006-01")
			require.Equal(t, "paid", outcomes(c.pay(rent, payout.Options{Run: name})), name)
			c.Advance(c.Now().AddDate(0, 1, 0).Sub(c.Now()))
		}
	})
}

func TestANameThatMayBeUsedForANewPeriodIsQuestioned(t *testing.T) {
	for _, test := range []struct {
		name, run, row string
		after          time.Duration
		want, code     string
	}{
		{"the same day", "fletes", rent, time.Hour, "alreadyPaid", ""},
		{"after a weekend", "fletes", rent, 4 * day, "alreadyPaid", "paid-earlier"},
		{"the next week", "fletes", rent, 7*day - time.Hour, "held", "name-reused"},
		{"within its month", "mayo", rent, 20 * day, "alreadyPaid", "paid-earlier"},
		{"the next month", "mayo", rent, 30 * day, "held", "name-reused"},
		{"a row with a date", "fletes", rent + " date=2026-05-04", 30 * day, "alreadyPaid", ""},
		{"a row with an invoice", "fletes", rent + " desc=0002-00000011", 30 * day, "alreadyPaid", ""},
		{"a row with a month", "fletes", rent + " desc=Alquiler_mayo", 30 * day, "alreadyPaid", ""},
		{"a row with July and its year", "fletes", rent + " desc=Sueldo_julio_2026", 30 * day, "alreadyPaid", ""},
		{"a street named for a day", "fletes", rent + " desc=Local_25_de_Mayo_1200", 30 * day, "held", "name-reused"},
		{"a person named as a month", "fletes", rent + " desc=Sueldo_Julio_Gomez", 30 * day, "held", "name-reused"},
		{"a street with no day in figures", "fletes", rent + " desc=Local_Av._de_Mayo_800", 30 * day, "held", "name-reused"},
		{"a street with an ordinal", "fletes", rent + " desc=Local_1ro_de_Mayo_45", 30 * day, "held", "name-reused"},
		{"a door number like a year", "fletes", rent + " desc=Local_25_de_Mayo_2045", 30 * day, "held", "name-reused"},
		{"a year that is not the month's", "fletes", rent + " desc=Julio_Gomez_contrato_2026", 30 * day, "held", "name-reused"},
		{"a word that starts as an invoice does", "fletes", rent + " desc=Obra_fase_2", 30 * day, "held", "name-reused"},
		{"a row with a month of a year", "fletes", rent + " desc=Alquiler_de_mayo_de_2026", 30 * day, "alreadyPaid", ""},
		{"a row with an invoice's letter", "fletes", rent + " desc=FCA_Nro_12", 30 * day, "alreadyPaid", ""},
		{"a row with an id", "fletes", rent + " id=A", 30 * day, "alreadyPaid", ""},
	} {
		inCompany(t, test.name, func(t *testing.T, c company) {
			c.pay(test.row, payout.Options{Run: test.run})
			c.Advance(test.after)

			result := c.pay(test.row, payout.Options{Run: test.run, AllowRepeat: true})

			assert.Equal(t, test.want, outcomes(result))
			assert.Equal(t, []string{"100"}, c.moved())
			reason := result.Rows[0].Reason
			if test.code == "" {
				assert.Nil(t, reason)
				return
			}
			require.NotNil(t, reason)
			assert.Equal(t, test.code, reason.Code)
			assert.Contains(t, reason.Text, "2026-05-04")
		})
	}
}
