package webhook_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/maxpaygo/maxpay-go/webhook"
)

func benchmarkSizes(b *testing.B, run func(body []byte, signature string, cfg webhook.Config) error) {
	for _, kb := range []int{1, 100} {
		b.Run(fmt.Sprintf("%dKB", kb), func(b *testing.B) {
			const row = `{"id":9001,"amount":45000.00,"detail":"Transferencia de PEÑA"},`
			body := fmt.Appendf(nil, "%-*s", kb*1024, `{"id":"evt_01","type":"x","data":[`+strings.Repeat(row, (kb*1024-40)/len(row))+`{}]}`)
			signature, cfg := webhook.Sign(body, secret, time.Now()), webhook.Config{Secrets: []string{secret}, Tolerance: time.Hour}
			b.SetBytes(int64(len(body)))
			b.ReportAllocs()
			for b.Loop() {
				if err := run(body, signature, cfg); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkVerify(b *testing.B) { benchmarkSizes(b, webhook.Verify) }

func BenchmarkParse(b *testing.B) {
	benchmarkSizes(b, func(body []byte, signature string, cfg webhook.Config) error {
		_, err := webhook.Parse(body, signature, cfg)
		return err
	})
}

// BenchmarkSHA256 is the floor under BenchmarkVerify.
func BenchmarkSHA256(b *testing.B) {
	benchmarkSizes(b, func(body []byte, _ string, _ webhook.Config) error {
		sha256.Sum256(body)
		return nil
	})
}
