package main

import (
	"regexp"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

func TestHelpListsEveryCommandUnderATaskWithAnExample(t *testing.T) {
	help := invoke(t, nil, "", "--help").stdout
	assert.Regexp(t, `(?s)Send documents:\n.*  upload .*Tools:\n.*  mock `, help)
	a := &app{jobs: map[*cobra.Command]job{}}
	for _, cmd := range a.rootCommand().Commands() {
		name := cmd.Name()
		assert.Regexp(t, `\n  `+name+` +`+regexp.QuoteMeta(cmd.Short)+`\n.*maxpay `+name, help)
	}
}
