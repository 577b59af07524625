package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// salesTable serves every command that reads a file of sales. A command that reads
// another kind has a table under its own name: that file has other columns, and
// another program's decimal mark could change its amounts.
const salesTable = "sales"

// fileFlagNames are the only flags that the settings file can set: those that say how a
// file of sales is read. So a flag that authorises a run is shut out without being listed.
func fileFlagNames() []string {
	cmd := &cobra.Command{}
	new(source).addFlags(cmd)
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

// tableOf returns the name of a command's table, and the keys that it may have.
func tableOf(cmd *cobra.Command) (name string, keys []string) {
	all := fileFlagNames()
	keys = xslices.Filter(all, func(flag string) bool { return cmd.Flags().Lookup(flag) != nil })
	if len(keys) == len(all) {
		return salesTable, keys
	}
	return cmd.Name(), keys
}

// checkTables tries every table on commands that will not run, so that any command finds any mistake.
func (f *settingsFile) checkTables() error {
	trial := &app{jobs: map[*cobra.Command]job{}}
	var known []string
	for _, cmd := range trial.rootCommand().Commands() {
		name, keys := tableOf(cmd)
		if _, isJob := trial.jobs[cmd]; !isJob || len(keys) == 0 {
			continue
		}
		known = append(known, name)
		if err := f.setFlags(cmd); err != nil {
			return err
		}
	}
	slices.Sort(known)
	for _, name := range slices.Sorted(maps.Keys(f.tables)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown table [%s]: use [%s]", name, strings.Join(slices.Compact(known), "], ["))
		}
	}
	return nil
}

// setFlags gives a command the file flags that its command line did not.
func (f *settingsFile) setFlags(cmd *cobra.Command) error {
	name, keys := tableOf(cmd)
	table := f.tables[name]
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if !slices.Contains(keys, key) {
			return fmt.Errorf("unknown key %q under [%s], which takes only a file's flags: %s", key, name, strings.Join(keys, ", "))
		}
		if err := setFlag(cmd.Flag(key), table[key]); err != nil {
			return fmt.Errorf("%s under [%s]: %w", key, name, err)
		}
	}
	return nil
}

func setFlag(flag *pflag.Flag, value any) error {
	if pairs, isPairs := flag.Value.(*pairsFlag); isPairs {
		return pairs.setMissing(value)
	}
	if flag.Changed {
		return nil
	}
	text, err := flagText(value)
	if err != nil {
		return err
	}
	return flag.Value.Set(text)
}

// flagText spells a TOML value as it would be typed.
func flagText(value any) (string, error) {
	switch v := value.(type) {
	case string:
		return v, nil
	case int64:
		return strconv.FormatInt(v, 10), nil
	case bool:
		return strconv.FormatBool(v), nil
	case time.Time:
		return v.Format(time.DateOnly), nil
	}
	return "", errors.New("write one text, whole number or date, or true or false")
}

// pairsFlag is a repeatable flag of the form name=value, such as --column. It
// remembers the names, so that the command line wins for those and no others.
type pairsFlag struct {
	pflag.Value
	given []string
}

// notePairs must run before the command line is parsed.
func notePairs(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if strings.Contains(flag.Value.Type(), "=") {
			flag.Value = &pairsFlag{Value: flag.Value}
		}
	})
}

func (p *pairsFlag) Set(text string) error {
	name, _, _ := strings.Cut(text, "=")
	p.given = append(p.given, strings.TrimSpace(name))
	return p.Value.Set(text)
}

func (p *pairsFlag) setMissing(value any) error {
	pairs, isTable := value.(map[string]any)
	if !isTable {
		return errors.New("write a table, as in {amount = 'Total'}")
	}
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		if slices.Contains(p.given, name) {
			continue
		}
		text, err := flagText(pairs[name])
		if err == nil {
			err = p.Value.Set(name + "=" + text)
		}
		if err != nil {
			return fmt.Errorf("%q: %w", name, err)
		}
	}
	return nil
}
