// Package option names the Go options that errors and reasons advise, in a form
// that the command can turn into its flags.
package option

import (
	"fmt"
	"regexp"
	"strings"
)

// Name is an option as a Go program spells it.
type Name string

// The options that messages mention.
const (
	Columns   Name = "erpfile.Options.Columns"
	Decimal   Name = "erpfile.Options.Decimal"
	DateOrder Name = "erpfile.Options.DateOrder"
	Sheet     Name = "erpfile.Options.Sheet"

	ConvertCurrency Name = "erpfile.Options.ConvertCurrency"

	CreditNoteParent Name = "bulk.Options.CreditNoteParent"

	Run         Name = "payout.Options.Run"
	From        Name = "payout.Options.From"
	AllowRepeat Name = "payout.Options.AllowRepeat"
	RetryFailed Name = "payout.Options.RetryFailed"
)

// Key names one key of an option that is a map. The key is the program's own word, never a user's text.
func (n Name) Key(key string) Name { return Name(fmt.Sprintf("%s[%q]", n, key)) }

// Set advises a value, which is the program's own word too: erpfile.Options.Columns["amount"]="HEADER".
func (n Name) Set(value string) string { return fmt.Sprintf("%s=%q", n, value) }

// The first alternative takes a quoted text whole, so that no mention is found inside it.
var quotedOrMention = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|(\w+\.Options\.\w+)(?:\["(\w+)"\])?(="(\w*)")?`)

// WithFlags puts flags in place of the options in a message, of any language.
// Text between quotes is the user's, and is left alone.
func WithFlags(message string, flagOf map[Name]string) string {
	return quotedOrMention.ReplaceAllStringFunc(message, func(found string) string {
		parts := quotedOrMention.FindStringSubmatch(found)
		name, key, assignment, value := parts[1], parts[2], parts[3], parts[4]
		flag, ok := flagOf[Name(name)]
		switch {
		case !ok:
			return found
		case assignment == "":
			return strings.TrimSpace(flag + " " + key)
		case key == "":
			return flag + " " + value
		}
		return flag + " " + key + "=" + value
	})
}
