package main

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	maxpay "github.com/maxpaygo/maxpay-go"
)

const processes = 3

// kill is the death of a worker, planned for the first send of a write.
type kill struct {
	// skip is how many writes go through before it.
	skip int
	// applied says that Max Pay stores the write, so only the reply is lost.
	applied bool
	// rotates says that the tenant's credentials are rotated at that moment.
	rotates bool
}

// planKills returns four kills, two of them after the write is applied.
func planKills(random *rand.Rand) []kill {
	kills := []kill{{applied: true}, {applied: true}, {}, {}}
	random.Shuffle(len(kills), func(i, j int) { kills[i], kills[j] = kills[j], kills[i] })
	for i := range kills {
		kills[i].skip = random.IntN(5)
	}
	return kills
}

// cluster runs the workers, and stands between them and the fakes to kill them while a write is in flight.
type cluster struct {
	t        *testing.T
	db       database
	settings workerSettings

	mu      sync.Mutex
	workers map[string]worker // by process id
	plan    map[string][]kill // those still to come, by path
	sent    map[string]bool   // by idempotency key
	// dead has the River clients of the workers that were killed.
	dead []string
	// keyAtRotation is that of the write which was in flight when the credentials were rotated.
	keyAtRotation string
}

func newCluster(t *testing.T, db database, tenants []tenant, plan map[string][]kill) *cluster {
	c := &cluster{
		t: t, db: db, plan: plan, workers: map[string]worker{}, sent: map[string]bool{},
		settings: workerSettings{DatabaseURL: db.url, SecretsDir: t.TempDir(), BaseURLs: map[string]string{}},
	}
	for _, tn := range tenants {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !c.intercept(tn, r) {
				tn.fake.ServeHTTP(w, r)
				return
			}
			panic(http.ErrAbortHandler)
		}))
		t.Cleanup(server.Close)
		c.settings.BaseURLs[tn.name] = server.URL + "/v1"
		writeSecret(t, c.settings.SecretsDir, tn)
	}
	return c
}

func writeSecret(t *testing.T, dir string, tn tenant) {
	id, secret := tn.fake.Credentials()
	text, err := json.Marshal(maxpay.Credentials{ClientID: id, ClientSecret: secret})
	assert.NoError(t, err)
	assert.NoError(t, os.WriteFile(filepath.Join(dir, tn.name+".json"), text, 0o600))
}

// intercept carries out the next kill if r is the write that it waits for, and reports whether r is to get no reply.
func (c *cluster) intercept(tn tenant, r *http.Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	key, process := r.Header.Get("Idempotency-Key"), r.Header.Get(processHeader)
	isFirstSend := key != "" && !c.sent[key]
	c.sent[key] = true
	sender, isAlive := c.workers[process]
	kills := c.plan[r.URL.Path]
	if !isFirstSend || !isAlive || len(kills) == 0 {
		return false
	}
	next := &kills[0]
	if next.skip > 0 {
		next.skip--
		return false
	}
	if next.applied && !apply(tn, r) {
		return true // it met a fault, so the kill waits for the next write
	}

	assert.False(c.t, sender.kill().Exited(), "the worker had ended by itself")
	delete(c.workers, process)
	c.dead = append(c.dead, r.Header.Get(clientHeader))
	c.plan[r.URL.Path] = kills[1:]
	if next.rotates {
		tn.fake.RotateCredentials()
		writeSecret(c.t, c.settings.SecretsDir, tn)
		c.keyAtRotation = key
	}
	return true
}

// apply gives r to the fake, and reports whether it answered that the record is stored.
func apply(tn tenant, r *http.Request) bool {
	reply := httptest.NewRecorder()
	tn.fake.ServeHTTP(reply, r)
	return reply.Code == http.StatusCreated
}

// supervise starts the workers that are missing, and returns how many jobs it took from dead ones.
//
// It also does at once what River's rescuer and scheduler would do minutes later, which no setting can shorten enough.
func (c *cluster) supervise() (rescued int) {
	c.mu.Lock()
	for len(c.workers) < processes {
		w := startWorker(c.t, c.settings)
		c.workers[strconv.Itoa(w.cmd.Process.Pid)] = w
	}
	dead := c.dead
	c.mu.Unlock()

	c.db.exec(c.t, `UPDATE river_job SET state = 'available', scheduled_at = now()
		WHERE state = 'retryable' OR (state = 'scheduled' AND scheduled_at <= now())`)
	return c.db.exec(c.t, `UPDATE river_job SET state = 'available'
		WHERE state = 'running' AND queue <> 'default' AND attempted_by[cardinality(attempted_by)] = ANY($1)`, dead)
}

func (c *cluster) deaths() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.dead)
}

// stop ends the workers gracefully.
func (c *cluster) stop() {
	c.mu.Lock()
	workers := c.workers
	c.workers = map[string]worker{}
	c.mu.Unlock()

	for _, w := range workers {
		w.stop(c.t)
	}
}
