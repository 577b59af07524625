// These tests are apart from the root package's so that the drivers and
// libraries they use stay out of the go.sum of a program that imports it.
package valuetest

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"encoding/xml"
	"flag"
	"io"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	maxpay "github.com/maxpaygo/maxpay-go"
)

var (
	amount = maxpay.MustParseAmount
	date   = maxpay.MustParseDate
)

type invoice struct {
	Total maxpay.Amount `json:"total" xml:"total" yaml:"total" toml:"total"`
	Due   maxpay.Date   `json:"due" xml:"due" yaml:"due" toml:"due"`
}

// invoices has the ends of both ranges, and amounts that a float64 cannot hold.
var invoices = []invoice{
	{},
	{amount("45000.00"), date("2026-05-30")},
	{amount("8.40"), date("2024-02-29")},
	{amount("-0.05"), date("2008-10-19")},
	{amount("9007199254740993.01"), date("0001-01-01")},
	{amount("9999999999999999.99"), date("9999-12-31")},
	{amount("-9999999999999999.99"), date("1969-12-31")},
}

type format struct {
	marshal   func(any) ([]byte, error)
	unmarshal func([]byte, any) error
}

var formats = map[string]format{
	"json": {json.Marshal, json.Unmarshal},
	"xml":  {xml.Marshal, xml.Unmarshal},
	"yaml": {yaml.Marshal, yaml.Unmarshal},
	"toml": {toml.Marshal, toml.Unmarshal},
	"gob":  {marshalGob, unmarshalGob},
}

func marshalGob(value any) ([]byte, error) {
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(value)
	return encoded.Bytes(), err
}

func unmarshalGob(data []byte, into any) error {
	return gob.NewDecoder(bytes.NewReader(data)).Decode(into)
}

func assertRoundTrip[T any](t *testing.T, f format, value T) {
	t.Helper()
	encoded, err := f.marshal(value)
	require.NoError(t, err)
	var decoded T
	require.NoError(t, f.unmarshal(encoded, &decoded), "%s", encoded)
	assert.Equal(t, value, decoded, "%s", encoded)
}

func TestValuesSurviveEveryFormat(t *testing.T) {
	type attributes struct {
		Total maxpay.Amount `xml:"total,attr"`
		Due   maxpay.Date   `xml:"due,attr"`
	}
	for _, inv := range invoices {
		for _, f := range formats {
			assertRoundTrip(t, f, inv)
		}
		assertRoundTrip(t, formats["xml"], attributes(inv))
		assertRoundTrip(t, formats["json"], map[maxpay.Amount]maxpay.Date{inv.Total: inv.Due})
		assertRoundTrip(t, formats["json"], map[maxpay.Date]maxpay.Amount{inv.Due: inv.Total})
	}
}

func TestHowValuesAreWritten(t *testing.T) {
	for name, want := range map[string]string{
		"json": `{"total":45000.00,"due":"2026-05-30"}`,
		"xml":  `<invoice><total>45000.00</total><due>2026-05-30</due></invoice>`,
		"yaml": "total: \"45000.00\"\ndue: \"2026-05-30\"\n",
		"toml": "total = \"45000.00\"\ndue = \"2026-05-30\"\n",
	} {
		encoded, err := formats[name].marshal(invoice{amount("45000"), date("2026-05-30")})
		require.NoError(t, err)
		assert.Equal(t, want, string(encoded))
	}
}

func TestValuesAreReadAsPeopleWriteThem(t *testing.T) {
	for _, tt := range []struct{ format, text, total string }{
		{"xml", "<i><total>\n  8.4\n</total><due>\n  2026-05-30\n</due></i>", "8.40"},
		{"yaml", "total: 9007199254740993.01\ndue: 2026-05-30", "9007199254740993.01"},
		{"yaml", "total: 45000\ndue: '2026-05-30'", "45000.00"},
		{"toml", "total = 19.99\ndue = '2026-05-30'", "19.99"},
	} {
		var got invoice
		require.NoError(t, formats[tt.format].unmarshal([]byte(tt.text), &got), tt.text)
		assert.Equal(t, invoice{amount(tt.total), date("2026-05-30")}, got)
	}
}

func TestBadTextIsAnErrorAndChangesNothing(t *testing.T) {
	for name, texts := range map[string][]string{
		"json": {`{"total":"abc"}`, `{"total":1.005}`, `{"total":{}}`, `{"due":"30/05/2026"}`},
		"xml":  {"<i><total>abc</total></i>", "<i><total/></i>", "<i><total>45.000</total></i>", "<i><total><cents>5</cents></total></i>", "<i><due>2026-02-30</due></i>"},
		"yaml": {"total: 1,50", "total: ''", "total: 45.000", "total: {}", "total: [1]", "total: true", "due: {}", "due: 2026-05-30T23:00:00Z"},
		"toml": {"total = 'abc'", "total = 1.005", "total = {}", "due = 20260530", "due = 2026-05-30"},
	} {
		for _, text := range texts {
			before := invoice{amount("1.00"), date("2020-01-01")}
			got := before
			assert.Error(t, formats[name].unmarshal([]byte(text), &got), text)
			assert.Equal(t, before, got, text)
		}
	}
}

func TestValuesAreFlags(t *testing.T) {
	var got invoice
	flags := flag.NewFlagSet("invoice", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.TextVar(&got.Total, "total", amount("1.00"), "")
	flags.TextVar(&got.Due, "due", maxpay.Date{}, "")

	require.NoError(t, flags.Parse([]string{"-total", "8.4", "-due", "2026-05-30"}))
	assert.Equal(t, invoice{amount("8.40"), date("2026-05-30")}, got)
	assert.ErrorContains(t, flags.Parse([]string{"-total", "8,40"}), "is not a decimal number")
	assert.ErrorContains(t, flags.Parse([]string{"-due", "30/05/2026"}), "YYYY-MM-DD")
}

func TestGoCmpNeedsNoOptions(t *testing.T) {
	stored := maxpay.Receivable{Amount: amount("8.40"), DueDate: date("2026-05-30")}
	assert.Empty(t, cmp.Diff(stored, maxpay.Receivable{Amount: amount("8.4"), DueDate: date("2026-05-30")}))
	assert.Contains(t, cmp.Diff(stored, maxpay.Receivable{Amount: amount("8.41"), DueDate: stored.DueDate}), "8.41")
	assert.Contains(t, cmp.Diff(stored, maxpay.Receivable{Amount: stored.Amount, DueDate: date("2026-05-31")}), "2026-05-31")
}
