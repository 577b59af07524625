// Package option names the Go options that errors and reasons advise, in a form
// that the command can turn into its flags.
package option

import (
	"fmt"
	"regexp"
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

// Mention is an option in a message, perhaps with a map's key and a value.
// Both are the program's own words, never a user's text.
type Mention struct {
	Name  Name
	Key   string
	Value *string
}

// Set advises a value for the option.
func (n Name) Set(value string) Mention { return Mention{Name: n, Value: &value} }

// SetKey advises a value for one key of an option that is a map.
func (n Name) SetKey(key, value string) Mention { return Mention{Name: n, Key: key, Value: &value} }

// String gives a text such as erpfile.Options.Columns["amount"]="HEADER".
func (m Mention) String() string {
	text := string(m.Name)
	if m.Key != "" {
		text += fmt.Sprintf("[%q]", m.Key)
	}
	if m.Value != nil {
		text += fmt.Sprintf("=%q", *m.Value)
	}
	return text
}

// The first alternative takes a quoted text whole, so that no mention is found inside it.
var quotedOrMention = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|(\w+\.Options\.\w+)(?:\["(\w+)"\])?(="(\w*)")?`)

// Rewrite spells each mention in a message, of any language, in another way.
// Text between quotes is the user's, and is left alone.
func Rewrite(message string, spell func(Mention) string) string {
	return quotedOrMention.ReplaceAllStringFunc(message, func(found string) string {
		parts := quotedOrMention.FindStringSubmatch(found)
		name, key, assignment, value := parts[1], parts[2], parts[3], parts[4]
		if name == "" {
			return found
		}
		mention := Mention{Name: Name(name), Key: key}
		if assignment != "" {
			mention.Value = &value
		}
		return spell(mention)
	})
}
