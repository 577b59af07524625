package erpfile

import (
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/table"
)

const (
	activeWords   = "activo activa habilitado habilitada active enabled"
	inactiveWords = "inactivo inactiva inhabilitado inhabilitada deshabilitado deshabilitada baja archivado archivada " +
		"eliminado eliminada inactive disabled archived"
)

// readInactive reports whether the ERP has retired the customer. One that is blocked or in arrears still pays.
func (r *rowReader) readInactive() bool {
	_, err := r.Date(fieldLeftOn)
	hasLeft := r.Text(fieldLeftOn) != "" && err == nil // an ERP writes a day such as 01/01/1800 for none
	return hasLeft || saysInactive(r.Text(fieldStanding)) || r.answersInactive(fieldActive) || r.answersInactive(fieldInactive)
}

func saysInactive(text string) bool {
	words := table.Words(text)
	if table.HasAny(words, "no not") {
		return table.HasAny(words, activeWords)
	}
	return table.HasAny(words, inactiveWords)
}

// answersInactive reads a yes or no under a header such as Activo or Baja.
func (r *rowReader) answersInactive(f *table.Field) bool {
	text := r.Text(f)
	if strings.Trim(text, "-") == "" {
		return false
	}
	said, isAnswer := parseAnswer(text, status{skip: inactiveCustomer})
	isYes := said.skip == inactiveCustomer
	switch {
	case isAnswer && f == fieldActive:
		return !isYes
	case isAnswer:
		return isYes
	case saysInactive(text):
		return true
	case !table.HasAny(table.Words(text), activeWords):
		r.report(f, unclearStanding)
	}
	return false
}
