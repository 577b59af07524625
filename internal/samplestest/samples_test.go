// Package samplestest checks that the manual's samples are code that a test runs.
package samplestest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sources lists, for each page, the files that its samples come from.
var sources = map[string][]string{
	"README.md":          {"examples/quickstart/main.go"},
	"docs/errors.md":     {"errors_example_test.go"},
	"docs/guarantees.md": {"example_test.go"},
	"docs/keys.md":       {"example_test.go"},
	"docs/retries.md":    {"example_test.go"},
	"docs/testing.md":    {"examples/usertest/fake_test.go", "examples/usertest/httpmock_test.go", "maxpaytest/example_test.go"},
	"docs/values.md":     {"values_example_test.go", "internal/valuetest/example_test.go"},
	"docs/webhooks.md":   {"webhook/example_test.go"},
}

var goSample = regexp.MustCompile("```go (.*?)```")

// readAsOneLine joins files, with one space in place of any spacing.
func readAsOneLine(t *testing.T, paths ...string) string {
	var words []string
	for _, path := range paths {
		text, err := os.ReadFile(filepath.Join("..", "..", path))
		require.NoError(t, err)
		words = append(words, strings.Fields(string(text))...)
	}
	return strings.Join(words, " ")
}

func TestSamplesComeFromTests(t *testing.T) {
	for page, files := range sources {
		code := readAsOneLine(t, files...)
		samples := goSample.FindAllStringSubmatch(readAsOneLine(t, page), -1)
		assert.NotEmpty(t, samples, page)
		for _, sample := range samples {
			assert.True(t, strings.Contains(code, sample[1]), "%s has a sample that is not in %s: %s", page, files, sample[1])
		}
	}
}
