// Package tutorialtest follows the tutorials as a reader would, and compares what is printed with what they show.
package tutorialtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// block is a fenced block of a page.
type block struct {
	// intro is the prose between the previous block and this one.
	intro    string
	language string
	text     string
}

var (
	fencedBlock = regexp.MustCompile("(?ms)(.*?)^```(\\w*)\n(.*?)^```$")
	// placeholder is how a page shows output that varies, such as <port>.
	placeholder = regexp.MustCompile(`<[a-z]+>`)
)

func repository(t *testing.T) string {
	root, err := filepath.Abs(filepath.Join("..", ".."))
	require.NoError(t, err)
	return root
}

func readBlocks(t *testing.T, page string) []block {
	content, err := os.ReadFile(filepath.Join(repository(t), "docs", page))
	require.NoError(t, err)
	text := strings.ReplaceAll(string(content), "\r\n", "\n")

	var blocks []block
	for _, match := range fencedBlock.FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, block{intro: match[1], language: match[2], text: match[3]})
	}
	require.NotEmpty(t, blocks)
	require.Equal(t, 2*len(blocks), strings.Count(text, "```"), "the page has a block that this test cannot read")
	return blocks
}

func assertPrinted(t *testing.T, shown, printed, command string) {
	t.Helper()
	pattern := "^" + placeholder.ReplaceAllString(regexp.QuoteMeta(shown), `[^\n]+`) + "$"
	if !regexp.MustCompile(pattern).MatchString(printed) {
		assert.Equal(t, shown, printed, "the page shows other output for:\n%s", command)
	}
}

func writeFile(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

// runGo runs the go command with no network, and returns what it printed.
func runGo(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOPROXY=off", "GOTOOLCHAIN=local", "GOWORK=auto", "GOFLAGS=-buildvcs=false")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "go %s:\n%s", strings.Join(args, " "), output)
	return string(output)
}
