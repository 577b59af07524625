package reconcile

import "fmt"

// Words is one text in both languages.
type Words struct {
	English string `json:"english"`
	Spanish string `json:"spanish"`
}

func (w Words) with(args ...any) Words {
	return Words{fmt.Sprintf(w.English, args...), fmt.Sprintf(w.Spanish, args...)}
}

// Rule is the reason for an entry. Its values are stored.
type Rule string

// The rules, in the order in which they are tried, and the two ways to take an entry back.
const (
	RulePerson      Rule = "person"
	RuleAdjustment  Rule = "adjustment"
	RuleNamed       Rule = "named"
	RulePartPayment Rule = "part_payment"
	RuleOwnNotes    Rule = "own_notes"
	RuleExact       Rule = "exact"
	RuleInstalments Rule = "instalments"
	RuleWithholding Rule = "withholding"
	RuleRounding    Rule = "rounding"
	RuleBalance     Rule = "whole_balance"

	RuleReversed Rule = "reversed"
	RuleUndone   Rule = "undone"
)

var ruleWords = map[Rule]Words{
	RulePerson:      {"a person decided it", "lo decidió una persona"},
	RuleAdjustment:  {"a person accepted the shortfall as an adjustment", "una persona aceptó el faltante como ajuste"},
	RuleNamed:       {"the deposit's text names the documents", "el texto del depósito nombra los comprobantes"},
	RulePartPayment: {"the deposit's text names the invoice, and it pays part", "el texto del depósito nombra la factura, y paga una parte"},
	RuleOwnNotes:    {"the invoice's own notes cancel what was left", "las notas de la factura cancelan lo que faltaba"},
	RuleExact:       {"the documents add up to the deposit", "los comprobantes suman el importe del depósito"},
	RuleInstalments: {"the documents add up to several deposits", "los comprobantes suman el importe de varios depósitos"},
	RuleWithholding: {"a withholding certificate explains the shortfall", "un certificado de retención explica el faltante"},
	RuleRounding:    {"it differs by one peso at most", "difiere en un peso como máximo"},
	RuleBalance:     {"unapplied money has covered the whole balance for three days", "el dinero sin aplicar cubre todo el saldo desde hace tres días"},
	RuleReversed:    {"the bank reversed the deposit", "el banco revirtió el depósito"},
	RuleUndone:      {"a person undid the decision", "una persona deshizo la decisión"},
}

// Words says the rule in a phrase.
func (r Rule) Words() Words { return wordsFor(ruleWords, r) }

// State is what has become of a deposit.
type State string

// The states of a deposit.
const (
	// StateApplied has nothing left.
	StateApplied State = "applied"
	// StateCredit has money left, which is the customer's and waits for new invoices.
	StateCredit State = "credit"
	// StateNeedsPerson has money left that no rule can place.
	StateNeedsPerson State = "needs_person"
	// StateReversed was taken back by the bank.
	StateReversed State = "reversed"
)

var stateWords = map[State]Words{
	StateApplied:     {"applied", "aplicado"},
	StateCredit:      {"customer's credit", "saldo a favor"},
	StateNeedsPerson: {"needs a person", "para revisar"},
	StateReversed:    {"reversed", "revertido"},
}

// Words names the state.
func (s State) Words() Words { return wordsFor(stateWords, s) }

// Reason is why a deposit needs a person.
type Reason string

// The reasons.
const (
	ReasonNoMatch       Reason = "no_match"
	ReasonNothingOpen   Reason = "nothing_open"
	ReasonUnknownPayer  Reason = "unknown_payer"
	ReasonNamesClosed   Reason = "names_closed"
	ReasonNamesMissing  Reason = "names_missing"
	ReasonNamesTooMuch  Reason = "names_too_much"
	ReasonPaidElsewhere Reason = "paid_elsewhere"
	ReasonBeforeBooks   Reason = "before_books"
	ReasonUndone        Reason = "undone"
	ReasonChoiceRefused Reason = "choice_refused"
)

var reasonWords = map[Reason]Words{
	ReasonNoMatch:       {"no set of documents fits it clearly", "ningún grupo de comprobantes coincide con claridad"},
	ReasonNothingOpen:   {"the customer has no open invoice", "el cliente no tiene facturas pendientes"},
	ReasonUnknownPayer:  {"the account is shared, and the payer has no documents on it", "la cuenta es compartida, y quien pagó no tiene comprobantes en ella"},
	ReasonNamesClosed:   {"its text names a document that is closed", "su texto nombra un comprobante que ya está cancelado"},
	ReasonNamesMissing:  {"its text names an invoice that the customer does not have yet", "su texto nombra una factura que el cliente todavía no tiene"},
	ReasonNamesTooMuch:  {"its text names several invoices, and it does not cover them", "su texto nombra varias facturas, y no alcanza a cubrirlas"},
	ReasonPaidElsewhere: {"its text names an open invoice, but it fits others that someone has since set to PAID", "su texto nombra una factura pendiente, pero coincide con otras que alguien marcó como pagadas después"},
	ReasonBeforeBooks:   {"it may have paid invoices that were closed before these books began, and that no deposit explains", "puede haber pagado facturas que se cerraron antes de empezar este registro, y que ningún depósito explica"},
	ReasonUndone:        {"a person undid its decision", "una persona deshizo su decisión"},
	ReasonChoiceRefused: {"the decision given for it could not be followed", "no se pudo aplicar la decisión indicada"},
}

// Words says the reason in a phrase.
func (r Reason) Words() Words { return wordsFor(reasonWords, r) }

var suggestionWords = map[SuggestionKind]Words{
	SuggestExactCombination:    {"they add up to the deposit", "suman el importe del depósito"},
	SuggestConsecutiveRun:      {"they are consecutive, and add up to the deposit", "son consecutivos y suman el importe del depósito"},
	SuggestNearestInvoice:      {"it is the invoice nearest in amount", "es la factura de importe más cercano"},
	SuggestPossibleWithholding: {"the shortfall may be a withholding", "el faltante puede ser una retención"},
	SuggestWholeBalance:        {"it is the whole balance", "es todo el saldo"},
}

var namedInTextWords = Words{"the deposit's text names them", "el texto del depósito los nombra"}

// wordsFor gives a code that it does not know, such as a later release's, as it is.
func wordsFor[Code ~string](table map[Code]Words, code Code) Words {
	if words, known := table[code]; known {
		return words
	}
	return Words{string(code), string(code)}
}
