package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// parsedFlag is a flag whose value is checked as it is read.
type parsedFlag struct {
	kind string
	set  func(string) error
}

func (f parsedFlag) Set(text string) error { return f.set(text) }
func (f parsedFlag) Type() string          { return f.kind }
func (f parsedFlag) String() string        { return "" }

// addFlag adds a flag that has no default to show. Completion offers its choices, and no files.
func addFlag(cmd *cobra.Command, name, kind, usage string, set func(string) error, choices ...string) {
	cmd.Flags().Var(parsedFlag{kind, set}, name, usage)
	complete(cmd, name, cobra.ShellCompDirectiveNoFileComp, choices...)
}

// addChoice adds a flag that takes one of a few words.
func addChoice[T ~string](cmd *cobra.Command, name, usage string, choose func(T), choices ...T) {
	words := stringsOf(choices)
	kind := "name"
	if len(words) <= 2 {
		kind = strings.Join(words, "|")
	}
	addFlag(cmd, name, kind, usage, func(word string) error {
		if !slices.Contains(words, word) {
			return errors.New("use one of " + strings.Join(words, ", "))
		}
		choose(T(word))
		return nil
	}, words...)
}

// within returns a flag's set function, for a number from low to high.
func within[T ~int | ~int64 | ~float64](value *T, parse func(string) (T, error), low, high T) func(string) error {
	return func(text string) (err error) {
		*value, err = parse(text)
		if err == nil && *value >= low && *value <= high {
			return nil
		}
		return fmt.Errorf("use a value from %v to %v", low, high)
	}
}

func setDay(day *maxpay.Date) func(string) error {
	return func(text string) (err error) {
		*day, err = maxpay.ParseDate(text)
		if err != nil {
			return errors.New("write a day of the calendar, as in 2026-05-31")
		}
		return nil
	}
}

// pathFlag is a flag that names a file.
func pathFlag(path *string) parsedFlag {
	return parsedFlag{"path", func(text string) error {
		if text == "" {
			return errors.New("name a file")
		}
		*path = text
		return nil
	}}
}

func complete(cmd *cobra.Command, flag string, directive cobra.ShellCompDirective, choices ...string) {
	if err := cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, directive)); err != nil {
		panic(err) // there is no such flag
	}
}

func stringsOf[T ~string](values []T) []string {
	return xslices.Map(values, func(v T) string { return string(v) })
}
