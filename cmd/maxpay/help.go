package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// addTask adds commands under a heading of the root's help, each with the first line of its Example.
func addTask(root *cobra.Command, heading string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: heading, Title: heading})
	for _, cmd := range commands {
		cmd.GroupID = heading
		root.AddCommand(cmd)
	}
}

// helpByTask makes the root's help list the commands by task.
func helpByTask(root *cobra.Command) {
	cobraUsage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		if cmd != root {
			return cobraUsage(cmd)
		}
		_, err := fmt.Fprint(cmd.OutOrStderr(), rootUsage(root))
		return err
	})
}

func rootUsage(root *cobra.Command) string {
	var text strings.Builder
	text.WriteString("Usage:\n  maxpay COMMAND [flags]\n")
	for _, task := range root.Groups() {
		fmt.Fprintf(&text, "\n%s:\n%s", task.Title, commandsUnder(root, task))
	}
	fmt.Fprintf(&text, "\nFlags:\n%s", root.LocalFlags().FlagUsages())
	text.WriteString("\nUse \"maxpay COMMAND --help\" for a command's flags and more examples.\n")
	return text.String()
}

func commandsUnder(root *cobra.Command, task *cobra.Group) string {
	var text strings.Builder
	for _, cmd := range root.Commands() {
		if cmd.GroupID != task.ID {
			continue
		}
		example, _, _ := strings.Cut(strings.TrimSpace(cmd.Example), "\n")
		if cmd.Name() == "completion" { // cobra's own, which has no example
			example = "maxpay completion bash"
		}
		fmt.Fprintf(&text, "  %-11s %s\n  %-11s   %s\n", cmd.Name(), cmd.Short, "", example)
	}
	return text.String()
}
