package erpfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/table"
)

// provColumn watches a column such as "Prov.", which is short for both proveedor and provincia.
type provColumn struct {
	index             int
	provinces, others int
}

type provColumns []*provColumn

// findProvColumns returns none for a file that names its buyers as such.
func findProvColumns(h *table.Header) (found provColumns) {
	if namesBuyers(h) {
		return nil
	}
	for i, name := range h.Names {
		if supplierOrProvince.isNamedBy(name) {
			found = append(found, &provColumn{index: i})
		}
	}
	return found
}

func (columns provColumns) survey(row table.Row) {
	for _, c := range columns {
		text := row.At(c.index).Text
		if isProvince(text) {
			c.provinces++
		} else if text != "" {
			c.others++
		}
	}
}

// check refuses the file unless each column has mostly provinces. A number may be the code of either.
func (columns provColumns) check(h *table.Header, holds, instead string) error {
	for _, c := range columns {
		if c.provinces <= c.others {
			return fmt.Errorf("the file holds %s, since it has the column %s: export the %s or, if that column is the province, rename it Provincia",
				holds, table.Quote(h.Names[c.index]), instead)
		}
	}
	return nil
}

var provinces = strings.Fields("buenosaires bsas ba bue pba gba caba ciudadautonomabuenosaires ciudadbuenosaires capitalfederal capital capfed cf " +
	"catamarca chaco chubut cordoba cba corrientes ctes entrerios er formosa jujuy pampa rioja mendoza mza misiones neuquen nqn " +
	"rionegro rn salta sanjuan sj sanluis sl santacruz sc santafe stafe sfe sf santiagoestero sgoestero sde tierrafuego tdf tucuman tuc")

func isProvince(text string) bool {
	isISOLetter := len(text) == 1 && text >= "A" && text <= "Z"
	return isISOLetter || slices.Contains(provinces, strings.TrimPrefix(table.Fold(text), "provincia"))
}
