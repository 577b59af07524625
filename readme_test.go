package maxpay_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func between(t *testing.T, path, start, end string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	_, rest, found := strings.Cut(strings.ReplaceAll(string(text), "\r\n", "\n"), start)
	require.True(t, found)
	middle, _, found := strings.Cut(rest, end)
	require.True(t, found)
	return middle
}

func TestTheReadmeShowsTheExample(t *testing.T) {
	assert.Equal(t, between(t, "example_test.go", "func Example() {\n", "\t// Output:"), between(t, "README.md", "func main() {\n", "}\n```"))
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "README.md", "CHANGELOG.md") {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)(#[^)]*)?\)`).FindAllStringSubmatch(string(text), -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(page), link[1]))
			assert.NoError(t, err, page)
		}
	}
}
