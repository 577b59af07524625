package valuetest

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// jobArguments are the types that a service may put in a queue or a JSON column.
var jobArguments = []any{
	maxpay.AccountParams{}, maxpay.AssociateParams{}, maxpay.ClientParams{}, maxpay.ContactParams{},
	maxpay.ReceivableParams{}, maxpay.ReceivableEdit{}, maxpay.RouteSettlementParams{}, maxpay.TransferParams{}, maxpay.WebhookParams{},

	maxpay.Account{}, maxpay.AccountStats{}, maxpay.Associate{}, maxpay.Batch{}, maxpay.ClientRecord{}, maxpay.Contact{},
	maxpay.CurrentAccount{}, maxpay.Movement{}, maxpay.Receivable{}, maxpay.RouteSettlement{}, maxpay.Settlement{},
	maxpay.SettlementSummary{}, maxpay.Transfer{}, maxpay.Webhook{},

	maxpay.AccountFilter{}, maxpay.ClientFilter{}, maxpay.CurrentAccountFilter{}, maxpay.MovementFilter{}, maxpay.ReceivableFilter{},
}

func TestRequestsAndRecordsSurviveJSON(t *testing.T) {
	for _, zero := range jobArguments {
		typ := reflect.TypeOf(zero)
		t.Run(typ.String(), func(t *testing.T) {
			full := reflect.New(typ).Elem()
			fill(t, full, typ.Name())
			for _, want := range []any{zero, full.Interface()} {
				encoded, err := json.Marshal(want)
				require.NoError(t, err)
				got := reflect.New(typ)
				require.NoError(t, json.Unmarshal(encoded, got.Interface()))
				assert.Equal(t, want, got.Elem().Interface(), "%s", encoded)
			}
		})
	}
}

var samples = map[reflect.Type]any{
	reflect.TypeFor[maxpay.Amount]():   amount("9007199254740993.01"),
	reflect.TypeFor[maxpay.Date]():     date("2026-05-30"),
	reflect.TypeFor[time.Time]():       time.Date(2026, 5, 30, 22, 10, 0, 5, time.UTC),
	reflect.TypeFor[json.RawMessage](): json.RawMessage(`{"a":1.50}`),
}

// fill sets every field. A string gets its field's name, which for an enum is a value that the SDK does not know.
func fill(t *testing.T, value reflect.Value, name string) {
	if !value.CanSet() {
		t.Errorf("%s is not exported, so JSON drops it", name)
		return
	}
	if sample, ok := samples[value.Type()]; ok {
		value.Set(reflect.ValueOf(sample))
		return
	}
	switch value.Kind() {
	case reflect.String:
		value.SetString(name + " <ñ>")
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Int, reflect.Int64:
		value.SetInt(1<<53 + 1)
	case reflect.Uint8:
		value.SetUint(7)
	case reflect.Float64:
		value.SetFloat(0.1)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(t, value.Elem(), name)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(t, value.Index(0), name)
	case reflect.Map:
		key, element := reflect.New(value.Type().Key()).Elem(), reflect.New(value.Type().Elem()).Elem()
		fill(t, key, name)
		fill(t, element, name)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(key, element)
	case reflect.Struct:
		for field, member := range value.Fields() {
			fill(t, member, name+"."+field.Name)
		}
	default:
		t.Errorf("%s is a %s, which JSON does not keep", name, value.Type())
	}
}
