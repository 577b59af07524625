package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/go-retryablehttp"
)

const poolWorkers = 32

// pool is the peer: what an integrator writes today, on go-retryablehttp and
// encoding/json. It is given the account ids, and retries for as long as it takes.
type pool struct {
	server
	client *retryablehttp.Client
	token  string
}

func newPool(s server) *pool {
	p := &pool{server: s, client: retryablehttp.NewClient()}
	p.client.Logger, p.client.RetryMax = nil, 1000
	id, secret := s.Credentials()
	var login struct{ AccessToken string }
	_, _, body := p.do(http.MethodPost, "/auth/login", "", fmt.Appendf(nil, `{"clientId":%q,"clientSecret":%q}`, id, secret))
	check(json.Unmarshal(body, &login))
	p.token = login.AccessToken
	return p
}

func (p *pool) do(method, path, key string, body []byte) (int, http.Header, []byte) {
	req := must(retryablehttp.NewRequest(method, p.URL()+path, body))
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Authorization", "Bearer "+p.token)
	if key != "" {
		req.Header.Set("Idempotency-Key", key)
	}
	resp, err := p.client.Do(req)
	check(err)
	defer resp.Body.Close()
	return resp.StatusCode, resp.Header, must(io.ReadAll(resp.Body))
}

// upload makes one POST an invoice, and takes a 409 for "already there".
func (p *pool) upload(invoices []invoice) {
	inParallel(len(invoices), func(n int) {
		i := invoices[n]
		status, _, _ := p.do(http.MethodPost, "/receivables", "erp-demo-fac-"+i.legalNumber(), fmt.Appendf(nil,
			`{"receivableAccountId":%d,"receivableType":"INVOICE","amount":%s,"currencyCode":"ARS","legalNumber":%q}`,
			p.accounts[i.buyer], i.cents, i.legalNumber()))
		expect("stored", status == http.StatusCreated || status == http.StatusConflict, true)
	})
}

func inParallel(n int, work func(int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	for range poolWorkers {
		wg.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	wg.Wait()
}
