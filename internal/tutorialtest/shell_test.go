package tutorialtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// scriptStart makes bash end at the first command that fails, and stop the mock however it ends.
const scriptStart = `set -e -o pipefail
trap 'kill "$MAXPAY_MOCK_PID" 2>/dev/null || true' EXIT
`

// shellStep is a block of commands, and the output that the page shows for it, if any.
type shellStep struct {
	commands, shown string
}

func readShellSteps(t *testing.T) []shellStep {
	var steps []shellStep
	for _, b := range readBlocks(t, "tutorial-shell.md") {
		switch b.language {
		case "sh":
			steps = append(steps, shellStep{commands: b.text})
		case "text":
			require.NotEmpty(t, steps, "output before any command")
			steps[len(steps)-1].shown += b.text
		default:
			require.Fail(t, "a block that nothing runs", b.text)
		}
	}
	return steps
}

func skipWithoutShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the tutorial needs a Unix shell")
	}
	for _, program := range []string{"bash", "curl"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("the tutorial needs", program)
		}
	}
}

// runBash passes on none of the developer's variables, which may name a real server, a journal or a proxy.
func runBash(t *testing.T, script, bin, home string) error {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-c", script)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // a kill would skip the trap
	cmd.Dir = t.TempDir()
	cmd.Env = []string{
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + home,
		"XDG_CONFIG_HOME=" + filepath.Join(home, "config"),
		"XDG_STATE_HOME=" + filepath.Join(home, "state"),
	}
	return cmd.Run()
}

func TestTheShellTutorialPrintsWhatItShows(t *testing.T) {
	skipWithoutShell(t)
	steps := readShellSteps(t)
	bin, home := t.TempDir(), t.TempDir()
	runGo(t, repository(t), "build", "-o", bin, "./cmd/maxpay")

	var script strings.Builder
	script.WriteString(scriptStart)
	for i, step := range steps {
		fmt.Fprintf(&script, "{\n%s} >\"$HOME/output%d\" 2>&1\n", step.commands, i)
	}
	assert.NoError(t, runBash(t, script.String(), bin, home))

	for i, step := range steps {
		printed, err := os.ReadFile(filepath.Join(home, fmt.Sprint("output", i)))
		require.NoError(t, err, "bash stopped before:\n%s", step.commands)
		assertPrinted(t, step.shown, string(printed), step.commands)
	}
}
