package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// SignatureHeader is the header that carries a delivery's signature.
const SignatureHeader = "X-MaxPay-Signature"

// maxSignatureLength leaves room for some sixty v1 values.
const maxSignatureLength = 4096

// The reasons for which a delivery is refused. Match them with [errors.Is].
var (
	// ErrMalformedSignature is a header that is missing or cannot be read.
	ErrMalformedSignature = errors.New("webhook: " + SignatureHeader + " is missing or is not t=<seconds>,v1=<64 hex digits>")
	// ErrWrongSignature is a signature that no secret gives for this body.
	ErrWrongSignature = errors.New("webhook: the signature does not match: check the secret, and that the body is the bytes as they came")
	// ErrOutsideTolerance is a true signature whose time is too far from the clock.
	ErrOutsideTolerance = errors.New("webhook: the signature's time is outside the tolerance")
	// ErrTooLarge is a body past [Config.MaxBodyBytes].
	ErrTooLarge = errors.New("webhook: the body is larger than Config.MaxBodyBytes")
)

// Verify checks that signature, the value of [SignatureHeader], was made for body
// with one of cfg's secrets and within its tolerance. body must be the bytes as
// they came: JSON that was decoded and encoded again does not match.
func Verify(body []byte, signature string, cfg Config) error {
	if err := cfg.checkFixedSecrets(); err != nil {
		return err
	}
	if err := cfg.prepare(); err != nil {
		return err
	}
	if int64(len(body)) > cfg.MaxBodyBytes {
		return ErrTooLarge
	}
	sig, ok := parseSignature(signature)
	if !ok {
		return ErrMalformedSignature
	}
	if !sig.matches(body, cfg.Secrets) {
		return ErrWrongSignature
	}
	// The time is judged last, so that a forgery never passes for a wrong clock.
	if gap := cfg.Now().Truncate(time.Second).Sub(sig.time).Abs(); gap > cfg.Tolerance {
		return fmt.Errorf("%w: it is %s away, so this is a replay or this machine's clock is wrong", ErrOutsideTolerance, gap)
	}
	return nil
}

// Sign returns the value of [SignatureHeader] for body, as sent at the given time.
// It is for testing a handler.
func Sign(body []byte, secret string, at time.Time) string {
	stamp := strconv.FormatInt(at.Unix(), 10)
	return "t=" + stamp + ",v1=" + hex.EncodeToString(sum(secret, stamp, body))
}

type signature struct {
	// stamp is the time as it was written, which is what was signed.
	stamp string
	time  time.Time
	macs  [][]byte
}

// parseSignature skips the members that it cannot use, since the server may add a scheme.
func parseSignature(header string) (signature, bool) {
	var sig signature
	if len(header) > maxSignatureLength {
		return sig, false
	}
	for member := range strings.SplitSeq(header, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(member), "=")
		switch {
		case name == "t" && sig.stamp != "" && sig.stamp != value:
			return sig, false
		case name == "t":
			sig.stamp = value
		case name == "v1" && len(value) == hex.EncodedLen(sha256.Size):
			if mac, err := hex.DecodeString(value); err == nil {
				sig.macs = append(sig.macs, mac)
			}
		}
	}
	seconds, err := strconv.ParseUint(sig.stamp, 10, 62) // time.Unix wraps around near 63 bits
	sig.time = time.Unix(int64(seconds), 0)
	return sig, err == nil && len(sig.macs) > 0
}

// matches hashes the body once a secret, however many values the header has.
func (s *signature) matches(body []byte, secrets []string) bool {
	for _, secret := range secrets {
		want := sum(secret, s.stamp, body)
		for _, mac := range s.macs {
			if hmac.Equal(want, mac) {
				return true
			}
		}
	}
	return false
}

func sum(secret, stamp string, body []byte) []byte {
	h := hmac.New(sha256.New, []byte(secret))
	h.Write([]byte(stamp + "."))
	h.Write(body)
	return h.Sum(nil)
}
