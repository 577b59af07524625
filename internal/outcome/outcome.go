// Package outcome says how a job's row ended and why, in English and in Spanish, and sums the rows up.
package outcome

// Outcome is how a row ended.
type Outcome string

// The outcomes. Package bulk documents them for users.
const (
	Created      Outcome = "created"
	Unchanged    Outcome = "unchanged"
	Conflict     Outcome = "conflict"
	Rejected     Outcome = "rejected"
	Skipped      Outcome = "skipped"
	Unknown      Outcome = "unknown"
	NotAttempted Outcome = "notAttempted"
)

// Action is what a row still needs.
type Action int

// The actions, the least pressing first.
const (
	Nothing Action = iota
	NeedsPerson
	RunAgain
)

// Description is an outcome in words.
type Description struct {
	Action                           Action
	English, Spanish, SpanishMeaning string
}

var descriptions = map[Outcome]Description{
	Created:      {Nothing, "created", "Creado", "Se cargó en Max Pay."},
	Unchanged:    {Nothing, "unchanged", "Ya cargado", "Ya estaba en Max Pay, con los mismos datos."},
	Conflict:     {NeedsPerson, "conflict", "En conflicto", "Ya está en Max Pay, con otros datos. Hay que revisarlo."},
	Rejected:     {NeedsPerson, "rejected", "Rechazado", "No se cargó. Hay que corregirlo."},
	Skipped:      {Nothing, "skipped", "Omitido", "Se dejó afuera a propósito; el detalle dice por qué."},
	Unknown:      {RunAgain, "unknown", "Sin confirmar", "Puede haberse cargado o no. Repetir la carga no lo duplica."},
	NotAttempted: {RunAgain, "not attempted", "No enviado", "No llegó a enviarse. Hay que repetir la carga."},
}

// The orders in which a summary lists its reasons, and a workbook its totals.
var (
	reasonOrder = []Outcome{Conflict, Rejected, Unknown, NotAttempted, Skipped, Created, Unchanged}
	TotalOrder  = []Outcome{Created, Unchanged, Conflict, Rejected, Unknown, NotAttempted, Skipped}
)

// Describe returns the words for an outcome. Those of a dry run say what would happen.
func Describe(o Outcome, dryRun bool) Description {
	if dryRun && o == Created {
		return Description{Nothing, "would be created", "Se crearía", "No se cargó: se cargaría en una carga real."}
	}
	if description, ok := descriptions[o]; ok {
		return description
	}
	return Description{English: string(o), Spanish: string(o)}
}
