package report

import (
	"cmp"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
)

var typeNames = map[maxpay.ReceivableType]string{
	"":                    "Sin tipo",
	maxpay.Invoice:        "Factura",
	maxpay.Debt:           "Nota de débito",
	maxpay.CreditNote:     "Nota de crédito",
	maxpay.MissingProduct: "Faltante",
	maxpay.ReturnProduct:  "Devolución",
	maxpay.BrokenProduct:  "Rotura",
	maxpay.Adjustment:     "Ajuste",
	maxpay.Retention:      "Retención",
}

func typeName(t maxpay.ReceivableType) string { return cmp.Or(typeNames[t], string(t)) }

type outcomeText struct {
	name, meaning string
	// attention is for rows that somebody must act on.
	attention bool
}

var outcomeTexts = map[bulk.Outcome]outcomeText{
	bulk.Created:      {"Creado", "Se cargó en Max Pay.", false},
	bulk.Unchanged:    {"Ya cargado", "Ya estaba en Max Pay, con los mismos datos.", false},
	bulk.Conflict:     {"En conflicto", "Ya está en Max Pay, con otros datos. Hay que revisarlo.", true},
	bulk.Rejected:     {"Rechazado", "No se cargó. Hay que corregirlo.", true},
	bulk.Skipped:      {"Omitido", "Se dejó afuera a propósito; el detalle dice por qué.", false},
	bulk.Unknown:      {"Sin confirmar", "Puede haberse cargado o no. Repetir la carga no lo duplica.", true},
	bulk.NotAttempted: {"No enviado", "No llegó a enviarse. Hay que repetir la carga.", true},
}

func outcomeIn(u *bulk.Result, o bulk.Outcome) outcomeText {
	if u.DryRun && o == bulk.Created {
		return outcomeText{name: "Se crearía", meaning: "No se cargó: se cargaría en una carga real."}
	}
	text := outcomeTexts[o]
	text.name = cmp.Or(text.name, string(o))
	return text
}
