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

	Updated  Outcome = "updated"
	Paid     Outcome = "paid"
	Disabled Outcome = "disabled"
	// NotInFile is for a stored record that no row has.
	NotInFile Outcome = "notInFile"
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
	Updated:      {Nothing, "updated", "Modificado", "Ya estaba en Max Pay, y se modificó según el archivo."},
	Paid:         {Nothing, "marked paid", "Marcado pagado", "Está pagado en el archivo, y se marcó así en Max Pay."},
	Disabled:     {Nothing, "disabled", "Anulado", "Está anulado en el archivo, y se anuló en Max Pay con sus notas."},
	NotInFile:    {Nothing, "not in the file", "Solo en Max Pay", "Está en Max Pay y no en el archivo. No se modificó."},
}

var dryRunDescriptions = map[Outcome]Description{
	Created:  {Nothing, "would be created", "Se crearía", "No se cargó: se cargaría en una carga real."},
	Updated:  {Nothing, "would be updated", "Se modificaría", "No se modificó: se modificaría en una carga real."},
	Paid:     {Nothing, "would be marked paid", "Se marcaría pagado", "No se marcó: se marcaría en una carga real."},
	Disabled: {Nothing, "would be disabled", "Se anularía", "No se anuló: se anularía con sus notas en una carga real."},
}

// The orders in which a summary lists its reasons, and a workbook its totals.
var (
	reasonOrder = []Outcome{Conflict, Rejected, Unknown, NotAttempted, Skipped, Created, Updated, Paid, Disabled, Unchanged}
	TotalOrder  = []Outcome{Created, Updated, Paid, Unchanged, Disabled, Conflict, Rejected, Unknown, NotAttempted, Skipped}
)

// Describe returns the words for an outcome. Those of a dry run say what would happen.
func Describe(o Outcome, dryRun bool) Description {
	if description, ok := dryRunDescriptions[o]; ok && dryRun {
		return description
	}
	if description, ok := descriptions[o]; ok {
		return description
	}
	return Description{English: string(o), Spanish: string(o)}
}
