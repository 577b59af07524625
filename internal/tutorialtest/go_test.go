package tutorialtest

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	setUpCommands = "go mod init tutorial\ngo get github.com/maxpaygo/maxpay-go\n"
	nextStep      = "\t// The next step goes here.\n"
	mainFunction  = "func main() {\n"
)

var saveAs = regexp.MustCompile("Save this as `(\\w+\\.go)`:\\s*$")

// goTutorial is what a reader has after following the page.
type goTutorial struct {
	files map[string]string
	// steps has main.go as it stands each time that the reader runs it.
	steps         []string
	programOutput string
	testOutput    string
}

func followGoTutorial(t *testing.T) goTutorial {
	tutorial := goTutorial{files: map[string]string{}}
	for _, b := range readBlocks(t, "tutorial-go.md") {
		switch {
		case b.language == "sh":
			require.Equal(t, setUpCommands, b.text)
		case b.language == "go":
			tutorial.addCode(t, b)
		case b.language == "text" && strings.Contains(b.intro, "`go test` prints"):
			tutorial.testOutput = b.text
		case b.language == "text":
			tutorial.steps = append(tutorial.steps, tutorial.files["main.go"])
			tutorial.programOutput += b.text
		default:
			require.Fail(t, "a block that nothing runs", b.text)
		}
	}
	return tutorial
}

func (g *goTutorial) addCode(t *testing.T, b block) {
	if name := saveAs.FindStringSubmatch(b.intro); name != nil {
		g.files[name[1]] = b.text
		return
	}
	before := nextStep
	if strings.HasPrefix(b.text, "import ") {
		before = mainFunction
	}
	require.Contains(t, g.files["main.go"], before)
	g.files["main.go"] = strings.Replace(g.files["main.go"], before, b.text+before, 1)
}

// writeChecks lets one build check the whole page. Each step gets a file, with its functions
// renamed, so that each must compile. An example runs the last and compares its output.
func (g *goTutorial) writeChecks(t *testing.T, dir string) {
	for i, program := range g.steps {
		step := fmt.Sprint("Step", i+1)
		rename := strings.NewReplacer("main(", "main"+step+"(", "run(", "run"+step+"(")
		writeFile(t, filepath.Join(dir, step+"_test.go"), rename.Replace(program))
	}

	var example strings.Builder
	example.WriteString("package main\n\nfunc Example() {\n\tmain()\n\t// Output:\n")
	for line := range strings.Lines(g.programOutput) {
		example.WriteString("\t// " + line)
	}
	example.WriteString("}\n")
	writeFile(t, filepath.Join(dir, "page_test.go"), example.String())
}

func TestTheGoTutorialPrintsWhatItShows(t *testing.T) {
	tutorial := followGoTutorial(t)
	require.Contains(t, tutorial.programOutput, "is PAID")
	require.Contains(t, tutorial.files, "billing_test.go")

	dir := t.TempDir()
	runGo(t, dir, "mod", "init", "tutorial")
	runGo(t, dir, "work", "init", ".", repository(t)) // this checkout takes the place of go get
	for name, text := range tutorial.files {
		writeFile(t, filepath.Join(dir, name), text)
	}
	tutorial.writeChecks(t, dir)

	printed := runGo(t, dir, "test", "-vet=off", "-timeout=60s")

	assertPrinted(t, tutorial.testOutput, printed, "go test")
}
