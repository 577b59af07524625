package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// workshop holds the run's files and the maxpay binary.
type workshop struct {
	dir    string
	binary func() string
}

func newWorkshop() *workshop {
	w := &workshop{dir: must(os.MkdirTemp("", "maxpay-bench"))}
	w.binary = sync.OnceValue(func() string {
		path := filepath.Join(w.dir, "maxpay.exe")
		build := exec.Command("go", "build", "-o", path, "./cmd/maxpay")
		build.Dir, build.Stderr, build.Env = "..", os.Stderr, append(os.Environ(), "CGO_ENABLED=0")
		check(build.Run())
		return path
	})
	return w
}

func (w *workshop) close() { os.RemoveAll(w.dir) }

// path names a file that does not exist yet.
func (w *workshop) path(name string) string {
	return filepath.Join(must(os.MkdirTemp(w.dir, "")), name)
}

func (w *workshop) write(name, content string) (path string) {
	path = w.path(name)
	check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// run is one run of the maxpay command.
type run struct {
	// These are from the summary that --json prints.
	Rows, Created, Unchanged int
	Applied, Accounts        int
	Counts                   map[string]int
	Totals                   []struct{ Net maxpay.Amount }
	Balance                  maxpay.Amount

	took, cpu time.Duration
	peakMB    int64
}

// maxpay runs the command as a user would, against fake if it is not nil.
func (w *workshop) maxpay(fake *maxpaytest.Server, args ...string) (r run) {
	cmd := exec.Command(w.binary(), args...)
	cmd.Env = []string{"TMPDIR=" + w.dir} // none of the user's MAXPAY_* variables
	if fake != nil {
		cfg := fake.Config()
		cmd.Env = append(cmd.Env, "MAXPAY_BASE_URL="+cfg.BaseURL, "MAXPAY_CLIENT_ID="+cfg.ClientID,
			"MAXPAY_CLIENT_SECRET="+cfg.ClientSecret, "MAXPAY_COMPANY="+cfg.Company)
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	r.took = timed(func() {
		check(cmd.Start())
		peak := watchMemory(cmd.Process.Pid)
		if err := cmd.Wait(); err != nil {
			check(fmt.Errorf("maxpay %v: %w\n%.2000s%.2000s", args, err, &stdout, &stderr))
		}
		r.peakMB = peak()
		r.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	})
	if fake != nil {
		check(json.Unmarshal(stdout.Bytes(), &r))
	}
	return r
}

// watchMemory samples a process's peak resident size, on Linux. What wait4
// reports will not do: it includes the size of this process at the fork.
func watchMemory(pid int) (stop func() (megabytes int64)) {
	done, result := make(chan struct{}), make(chan int64)
	go func() {
		var kilobytes int64
		for tick := time.Tick(5 * time.Millisecond); ; {
			select {
			case <-done:
				result <- kilobytes * 1024 / 1e6
				return
			case <-tick:
				status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
				if _, rest, ok := bytes.Cut(status, []byte("VmHWM:")); ok {
					_, _ = fmt.Sscan(string(rest), &kilobytes)
				}
			}
		}
	}()
	return func() int64 { close(done); return <-result }
}
