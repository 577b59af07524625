package webhook_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/webhook"
)

// vectorMAC is the output of:
//
//	printf '%s' '1780000000.{ "id" :"evt_01",  "type":"movement.created" ,"data":{"detail":"PEÑA  S.A."}}' |
//		openssl dgst -sha256 -hmac whsec_prueba
const (
	secret          = "whsec_prueba"
	vectorBody      = `{ "id" :"evt_01",  "type":"movement.created" ,"data":{"detail":"PEÑA  S.A."}}`
	vectorMAC       = "58a2b9fb086b258a4b4aa705f4c0d8dbe40cb866c9a89035a5ac3c7f99bcda9a"
	vectorSignature = "t=1780000000,v1=" + vectorMAC
)

var (
	vectorTime = time.Unix(1780000000, 0)
	otherMAC   = strings.Repeat("0", 64)
)

func vectorConfig(age time.Duration) webhook.Config {
	return webhook.Config{Secrets: []string{secret}, Now: func() time.Time { return vectorTime.Add(age) }}
}

func TestSignAgreesWithOpenSSL(t *testing.T) {
	assert.Equal(t, vectorSignature, webhook.Sign([]byte(vectorBody), secret, vectorTime))
}

func TestVerifyHeader(t *testing.T) {
	for name, tt := range map[string]struct {
		header string
		want   error
	}{
		"openssl's":               {vectorSignature, nil},
		"upper-case digits":       {"t=1780000000,v1=" + strings.ToUpper(vectorMAC), nil},
		"spaces, time last":       {" v1=" + vectorMAC + " , t=1780000000 ", nil},
		"first of two values":     {vectorSignature + ",v1=" + otherMAC, nil},
		"last of four values":     {"t=1780000000" + strings.Repeat(",v1="+otherMAC, 3) + ",v1=" + vectorMAC, nil},
		"beside a new scheme":     {"v2=a=b," + vectorSignature + ",v1=short", nil},
		"missing":                 {"", webhook.ErrMalformedSignature},
		"bare MAC":                {vectorMAC, webhook.ErrMalformedSignature},
		"no time":                 {"v1=" + vectorMAC, webhook.ErrMalformedSignature},
		"no value":                {"t=1780000000", webhook.ErrMalformedSignature},
		"empty value":             {"t=1780000000,v1=", webhook.ErrMalformedSignature},
		"value cut short":         {vectorSignature[:len(vectorSignature)-2], webhook.ErrMalformedSignature},
		"value too long":          {vectorSignature + "00", webhook.ErrMalformedSignature},
		"value not hexadecimal":   {"t=1780000000,v1=" + strings.Repeat("z", 64), webhook.ErrMalformedSignature},
		"only another scheme":     {"t=1780000000,v0=" + vectorMAC, webhook.ErrMalformedSignature},
		"time is a word":          {"t=now,v1=" + vectorMAC, webhook.ErrMalformedSignature},
		"time has a sign":         {"t=+1780000000,v1=" + vectorMAC, webhook.ErrMalformedSignature},
		"time overflows":          {"t=9223372036854775807,v1=" + vectorMAC, webhook.ErrMalformedSignature},
		"two times":               {vectorSignature + ",t=1780000001", webhook.ErrMalformedSignature},
		"header past its limit":   {vectorSignature + strings.Repeat(",", 4096), webhook.ErrMalformedSignature},
		"wrong value":             {"t=1780000000,v1=" + otherMAC, webhook.ErrWrongSignature},
		"time changed":            {"t=1780000001,v1=" + vectorMAC, webhook.ErrWrongSignature},
		"time written otherwise":  {"t=01780000000,v1=" + vectorMAC, webhook.ErrWrongSignature},
		"wrong value and old too": {"t=1,v1=" + vectorMAC, webhook.ErrWrongSignature},
	} {
		t.Run(name, func(t *testing.T) {
			assert.ErrorIs(t, webhook.Verify([]byte(vectorBody), tt.header, vectorConfig(0)), tt.want)
		})
	}
}

func TestVerifyUsesTheRawBytes(t *testing.T) {
	for name, body := range map[string]string{
		"respaced":      strings.Replace(vectorBody, `"id" :`, `"id":`, 1),
		"escaped":       strings.Replace(vectorBody, "Ñ", `\u00d1`, 1),
		"Latin-1":       strings.Replace(vectorBody, "Ñ", "\xd1", 1),
		"final newline": vectorBody + "\n",
		"empty":         "",
	} {
		assert.ErrorIs(t, webhook.Verify([]byte(body), vectorSignature, vectorConfig(0)), webhook.ErrWrongSignature, name)
	}
}

func TestVerifyTolerance(t *testing.T) {
	for _, tt := range []struct {
		age, tolerance time.Duration
		want           error
	}{
		{age: 300*time.Second + 999*time.Millisecond},
		{age: -300 * time.Second},
		{age: 301 * time.Second, want: webhook.ErrOutsideTolerance},
		{age: -301 * time.Second, want: webhook.ErrOutsideTolerance},
		{age: time.Hour, tolerance: time.Hour},
		{age: 11 * time.Second, tolerance: 10 * time.Second, want: webhook.ErrOutsideTolerance},
	} {
		cfg := vectorConfig(tt.age)
		cfg.Tolerance = tt.tolerance
		assert.ErrorIs(t, webhook.Verify([]byte(vectorBody), vectorSignature, cfg), tt.want, "%+v", tt)
	}
	for _, seconds := range []int64{0, vectorTime.UnixMilli(), 1<<62 - 1} {
		signature := webhook.Sign(nil, secret, time.Unix(seconds, 0))
		assert.ErrorIs(t, webhook.Verify(nil, signature, vectorConfig(0)), webhook.ErrOutsideTolerance, signature)
	}
}

func TestVerifyDuringARotation(t *testing.T) {
	body := []byte(vectorBody)
	both := webhook.Config{Secrets: []string{"whsec_new", "whsec_old"}}
	for signer, want := range map[string]error{
		"whsec_new": nil, "whsec_old": nil, "whsec_older": webhook.ErrWrongSignature, "new": webhook.ErrWrongSignature, "": webhook.ErrWrongSignature,
	} {
		assert.ErrorIs(t, webhook.Verify(body, webhook.Sign(body, signer, time.Now()), both), want, signer)
	}
}

func TestVerifyBodyLimit(t *testing.T) {
	for size, want := range map[int]error{1 << 20: nil, 1<<20 + 1: webhook.ErrTooLarge} {
		body := make([]byte, size)
		assert.ErrorIs(t, webhook.Verify(body, webhook.Sign(body, secret, vectorTime), vectorConfig(0)), want)
	}
}

func TestBadConfigIsRefused(t *testing.T) {
	for want, cfg := range map[string]webhook.Config{
		"Secrets is empty":    {},
		"Secrets[0] is empty": {Secrets: []string{""}},
		"Secrets[1] is empty": {Secrets: []string{secret, " "}},
		"line break":          {Secrets: []string{secret + "\n"}},
		"in place of":         {Secrets: []string{secret}, SecretsFunc: new(vault).get},
		"cannot be negative":  {Secrets: []string{secret}, Tolerance: -1},
	} {
		for _, signer := range append(cfg.Secrets, "") {
			err := webhook.Verify(nil, webhook.Sign(nil, signer, time.Now()), cfg)
			require.ErrorContains(t, err, want)
			assert.NotContains(t, err.Error(), secret)
		}
		_, err := webhook.NewHandler(cfg, succeed)
		assert.ErrorContains(t, err, want)
	}
	_, err := webhook.NewHandler(webhook.Config{Secrets: []string{secret}}, nil)
	assert.ErrorContains(t, err, "needs a function")
	_, err = webhook.NewHandler(webhook.Config{Secrets: []string{secret}, Journal: &idem.MemoryJournal{}}, succeed)
	assert.ErrorContains(t, err, "Name is required")
}

func TestSecretsAreNotPrinted(t *testing.T) {
	cfg := vectorConfig(0)
	h := newHandler(t, cfg, succeed)
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %+v %#v %+v %#v", cfg, &cfg, cfg, h, h)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("start", "config", cfg)
	assert.NotContains(t, out.String(), secret)
}

// FuzzSignatureHeader holds Verify to its meaning: a header passes only if it has a
// time within the tolerance and that time's true MAC, and otherwise gets one of three errors.
func FuzzSignatureHeader(f *testing.F) {
	for _, header := range []string{
		vectorSignature, vectorSignature + ",v1=" + otherMAC, "t=,t=1780000000, v1=" + strings.ToUpper(vectorMAC),
		"t=4611686018427387903,v1=" + otherMAC, "t=-1,v1=", "=,=,", "",
	} {
		f.Add(header, []byte(vectorBody))
	}
	cfg := vectorConfig(0)
	f.Fuzz(func(t *testing.T, header string, body []byte) {
		if len(body) > 1<<20 {
			t.Skip("past the body limit")
		}
		require.NoError(t, webhook.Verify(body, webhook.Sign(body, secret, vectorTime), cfg))
		err := webhook.Verify(body, header, cfg)
		if err != nil {
			require.True(t, errors.Is(err, webhook.ErrMalformedSignature) || errors.Is(err, webhook.ErrWrongSignature) ||
				errors.Is(err, webhook.ErrOutsideTolerance), err)
			return
		}
		for seconds := vectorTime.Unix() - 300; seconds <= vectorTime.Unix()+300; seconds++ {
			h := hmac.New(sha256.New, []byte(secret))
			fmt.Fprintf(h, "%d.%s", seconds, body)
			if strings.Contains(header, fmt.Sprint("t=", seconds)) && strings.Contains(strings.ToLower(header), "v1="+hex.EncodeToString(h.Sum(nil))) {
				return
			}
		}
		t.Fatalf("%q passed with no true signature", header)
	})
}
