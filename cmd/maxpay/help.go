package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// task is a heading in the list of commands.
type task string

const (
	taskSetUp    task = "Set up"
	taskSend     task = "Send documents"
	taskCollect  task = "Collect"
	taskPay      task = "Pay"
	taskReadBack task = "Read back"
	taskTools    task = "Tools"
)

var tasks = []task{taskSetUp, taskSend, taskCollect, taskPay, taskReadBack, taskTools}

// under lists a command under a task, with the first line of its Example.
func under(t task, cmd *cobra.Command) *cobra.Command {
	cmd.GroupID = string(t)
	return cmd
}

// helpByTask makes the root's help list the commands by task.
func helpByTask(root *cobra.Command) {
	for _, t := range tasks {
		root.AddGroup(&cobra.Group{ID: string(t), Title: string(t)})
	}
	root.SetCompletionCommandGroupID(string(taskTools))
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
	for _, t := range tasks {
		if commands := commandsUnder(root, t); commands != "" {
			fmt.Fprintf(&text, "\n%s:\n%s", t, commands)
		}
	}
	fmt.Fprintf(&text, "\nFlags:\n%s", root.LocalFlags().FlagUsages())
	text.WriteString("\nUse \"maxpay COMMAND --help\" for a command's flags and more examples.\n")
	return text.String()
}

func commandsUnder(root *cobra.Command, t task) string {
	var text strings.Builder
	for _, cmd := range root.Commands() {
		if cmd.GroupID != string(t) {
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
