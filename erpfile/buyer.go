package erpfile

import (
	"errors"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// readBuyer sets the account, or the client that has it.
func (r *rowReader) readBuyer() {
	doc := r.doc
	doc.BusinessName, doc.BranchCode = r.Text(fieldName), r.Text(fieldBranch)
	if doc.BranchCode != "" {
		doc.BranchDescription, doc.BranchAddress = r.Text(fieldBranchDescription), r.Text(fieldBranchAddress)
	}
	doc.HeadOffice = doc.BranchCode == "" && r.header.Has(fieldBranch)
	account := r.Text(fieldAccount)
	if account != "" {
		const int64Digits = 19
		if id, ok := table.WholeNumber(account, int64Digits); ok && id != 0 {
			doc.AccountID = int64(id)
		} else {
			r.report(fieldAccount, badAccount)
		}
	}
	skip := r.readTaxID()
	if skip != nil && account != "" {
		doc.TaxID = "" // An account needs no tax id.
	} else if doc.Skip == nil {
		doc.Skip = skip
	}
}

// readTaxID returns the reason to skip a buyer that the API cannot hold.
func (r *rowReader) readTaxID() *bulk.Reason {
	if r.reported(fieldTaxID) || r.reported(fieldDocumentType) {
		return nil
	}
	cell := r.Cell(fieldTaxID)
	digits, label := cell.DigitsAndLabel()
	nobody := strings.Trim(digits, "0") == "" && (label == "" || meansNobody(label))
	if !nobody {
		r.doc.TaxID = digits
	}

	documentType := r.documentType(label)
	switch documentType {
	case "80", "cuit", "cuitcuil":
		r.doc.DocumentType = maxpay.CUIT
	case "86", "cuil":
		r.doc.DocumentType = maxpay.CUIL
	case "":
		if nobody {
			return outcome.NoBuyer
		}
		if label == "" && (len(digits) == 7 || len(digits) == 8) {
			return buyerWithoutCUIT
		}
	case "96", "dni", "87", "cdi", "89", "le", "90", "lc", "91", "ci", "ciextranjera", "94", "pasaporte":
		return buyerWithoutCUIT
	default:
		if documentType == "99" || meansNobody(documentType) {
			return outcome.NoBuyer
		}
		r.report(fieldDocumentType, unknownDocumentType)
	}

	if nobody && r.Text(fieldAccount) != "" {
		return nil
	}
	_, err := cell.CUIT()
	r.reportError(fieldTaxID, err)
	if errors.Is(err, table.ErrLostDigits) {
		r.doc.TaxID = cell.Text
	}
	return nil
}

// documentType returns ARCA's code or a folded name, from its column or from a label such as "DNI 12345678".
func (r *rowReader) documentType(label string) string {
	text := r.Text(fieldDocumentType)
	if code := table.LeadingDigits(text); code != "" {
		return strings.TrimLeft(code, "0")
	}
	if text == "" && (label == "dni" || label == "cuil") {
		return label
	}
	return strings.Join(table.Words(text), "")
}

func meansNobody(folded string) bool {
	switch folded {
	case "cf", "consumidorfinal", "sd", "sindatos", "sincuit", "sinidentificar", "sinidentificarventaglobaldiaria", "otro", "docotro":
		return true
	}
	return false
}
