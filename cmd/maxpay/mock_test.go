package main

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// exports reads to the end of the output, as a shell does.
func exports(t *testing.T, stdout io.Reader) vars {
	text, err := io.ReadAll(stdout)
	require.NoError(t, err)
	env := vars{}
	for line := range strings.Lines(string(text)) {
		require.Regexp(t, `^export MAXPAY_\w+=[\w:/.-]+\n$`, line)
		name, value, _ := strings.Cut(strings.Fields(line)[1], "=")
		env[name] = value
	}
	require.Contains(t, env[envBaseURL], "http://127.0.0.1:")
	return env
}

func startMock(t *testing.T, flags string) vars {
	stdout, w := io.Pipe()
	status := make(chan int)
	go func() {
		s := run(t.Context(), strings.Fields("mock "+flags), vars{}.get, nil, w, io.Discard)
		w.Close()
		status <- s
	}()
	t.Cleanup(func() { assert.Zero(t, <-status) })
	return exports(t, stdout)
}

func get[T any](t *testing.T, url string) (value T) {
	resp, err := http.Get(url)
	require.NoError(t, err)
	defer resp.Body.Close()
	require.NoError(t, json.UnmarshalRead(resp.Body, &value))
	return value
}

func TestMockFlags(t *testing.T) {
	file, want := invoices(60)
	for flags, route := range map[string]map[string]int{
		"--listen localhost:0 --latency 1ms --batch-speed 5000 --provisioning-delay 5ms": {"POST /v1/receivables": 2},
		"--no-batches":     {"POST /v1/receivables": len(want)},
		"--batch-limit 30": {"POST /v1/receivables/batches": 3},
	} {
		env := startMock(t, flags)
		require.Zero(t, invoke(t, env, file, "upload", "-").status, flags)
		assert.Subset(t, get[maxpaytest.Stats](t, env["MAXPAY_MOCK_URL"]+"/stats").ByRoute, route, flags)
	}
}

func TestMockAnswers(t *testing.T) {
	for flags, want := range map[string]string{
		"--rate-limit 0.001 --burst 2":                                   `^401.*\n401.*\n429`,
		"--fault-rate 1 --fault-kind fail-after --behavior gateway-html": `^(50\d text/html.*\n){3}`,
	} {
		env, answers := startMock(t, flags), ""
		for range 3 {
			resp, err := http.Get(env[envBaseURL] + "/me")
			require.NoError(t, err)
			require.NoError(t, resp.Body.Close())
			answers += resp.Status[:4] + resp.Header.Get("Content-Type") + "\n"
		}
		assert.Regexp(t, want, answers, flags)
	}
}

func TestMockRefusesBadFlags(t *testing.T) {
	taken := strings.TrimSuffix(strings.TrimPrefix(startMock(t, "")[envBaseURL], "http://"), "/v1")
	for flags, want := range map[string]string{
		"--listen " + taken: "choose another port", "--listen 127.0.0.1:70000": "from 0 to 65535",
		"--fault-rate 10": "from 0 to 1", "--fault-rate NaN": "from 0 to 1", "--latency -1s": "from 0s",
		"--burst 5": "needs --rate-limit", "--behavior odd": "store-failures", "--fault-kind odd": "drop-after",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		e := invokeIn(ctx, nil, nil, strings.Fields("mock "+flags)...)
		cancel()
		assert.Equal(t, statusUsage, e.status, flags)
		assert.Contains(t, e.stderr, want)
		assert.Empty(t, e.stdout)
	}
}

// The addresses are only parsed: nothing listens.
func TestMockListensOnLoopbackOnly(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0", "192.0.2.1:0", "localhost.example:0", "8099"} {
		assert.ErrorContains(t, new(mock).setAddress(address), "loopback only", address)
	}
}
