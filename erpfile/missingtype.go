package erpfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/table"
)

var arcaBuyer = table.NewField("ARCA's buyer", "numero documento receptor, numero documento comprador, denominacion receptor, denominacion comprador")

// isFromARCA tells an export of ARCA's, though some of its columns were deleted or renamed.
func isFromARCA(h *table.Header) bool {
	hasOwnNames := table.Fold(h.Name(fieldNumber)) == "numerodesde" && table.Fold(h.Name(fieldAmount)) == "importetotal"
	return hasOwnNames || slices.ContainsFunc(h.Names, arcaBuyer.Recognises)
}

// hasLostType reports whether the header is that of a program which lists invoices and notes together, less its column of types.
func hasLostType(h *table.Header) bool {
	if h.Has(fieldType) || h.Chosen(fieldType) {
		return false
	}
	// These are pyafipws's and Tango's. Folded, they would be the same as anyone's "Nº comprobante".
	isProgramsNumber := slices.Contains([]string{"cbte_nro", "cbt_numero", "cbt_desde", "n_comp"}, strings.ToLower(h.Name(fieldNumber)))
	return isFromARCA(h) || isProgramsNumber || h.Known == catedral
}

// checkUntyped refuses such a file if it has a number that does not show its type either.
func checkUntyped(untyped table.Evidence) error {
	if untyped.Count == 0 {
		return nil
	}
	return fmt.Errorf("the file has no column of types, which its program always writes, so %v may be an invoice or a credit note: "+
		"export it again with every column, name that column with %s or, if all are invoices, pass %s with nothing after it",
		untyped, setColumn(fieldType, "HEADER"), setColumn(fieldType, ""))
}
