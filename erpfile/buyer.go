package erpfile

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/docnum"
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
	if namesBuyersByCode(r.header) {
		r.readBuyerCode()
		return
	}
	// The code is not used, so nothing that is wrong with it holds the row back.
	r.findings = slices.DeleteFunc(r.findings, func(f finding) bool { return f.field == fieldCustomerCode })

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

func (r *rowReader) readBuyerCode() {
	doc := r.doc
	doc.CustomerCode = r.code(fieldCustomerCode)
	switch {
	case isPersonalDocumentName(r.documentType("")):
		doc.Skip = cmp.Or(doc.Skip, buyerWithoutCUIT)
	case doc.CustomerCode == "":
		doc.Skip = cmp.Or(doc.Skip, outcome.NoBuyer)
	}
}

// code reads a customer code, with its leading zeros. One of only zeros is an ERP's occasional buyer, and so none.
func (r *rowReader) code(f *table.Field) string {
	code := table.WithoutZeroDecimals(r.asTyped(f))
	if strings.Trim(code, "0-") == "" {
		return ""
	}
	return code
}

// readTaxID returns the reason to skip a buyer that the API cannot hold.
func (r *rowReader) readTaxID() *outcome.Reason {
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
	default:
		if isPersonalDocumentName(documentType) {
			return buyerWithoutCUIT
		}
		// Beside a CUIT, such a code is more likely an ERP's own.
		if _, err := cell.CUIT(); err != nil && isPersonalDocument(documentType) {
			return buyerWithoutCUIT
		}
		if documentType == "99" || meansNobody(documentType) {
			return outcome.NoBuyer
		}
		r.report(fieldDocumentType, unknownDocumentType)
	}

	if nobody && r.Text(fieldAccount) != "" {
		return nil
	}
	_, err := cell.CUIT()
	if errors.Is(err, table.ErrGenericCUIT) {
		return genericBuyer
	}
	r.reportError(fieldTaxID, err)
	if errors.Is(err, table.ErrLostDigits) {
		r.doc.TaxID = cell.Text
	}
	return nil
}

// isPersonalDocumentName reports whether a document type is one that no ERP uses for a CUIT.
func isPersonalDocumentName(documentType string) bool {
	return slices.Contains([]string{"96", "dni", "87", "cdi", "le", "lc", "ci", "ciextranjera", "pasaporte"}, documentType)
}

// isPersonalDocument reports whether ARCA's code is that of a provincial, foreign or older document.
func isPersonalDocument(documentType string) bool {
	code, err := strconv.Atoi(documentType)
	return err == nil && (code >= 1 && code <= 24 || code == 30 || code >= 87 && code <= 95)
}

var companyName = regexp.MustCompile(`(?i)\S[ ,]+(s\.? ?r\.? ?l|s\.? ?a|s\.?a\.?[su]|s\.?a\.?i\.?c)\.?$`)

// checkMissingBuyer rejects a row that was to be skipped for its buyer, if it shows that the buyer has a CUIT.
func (r *rowReader) checkMissingBuyer(n docnum.Number) {
	doc := r.doc
	if doc.Skip != outcome.NoBuyer && doc.Skip != buyerWithoutCUIT || doc.Amount.IsZero() {
		return
	}
	field, required, leftOut := fieldTaxID, cuitRequired, buyerLeftOut
	if namesBuyersByCode(r.header) {
		field, required, leftOut = fieldCustomerCode, codeLeftOut, codeLeftOut
	}
	switch {
	case n.NeedsCUIT():
		doc.Skip = nil
		r.report(field, required)
	case r.isCompanyLeftBlank(field):
		doc.Skip = nil
		r.report(field, leftOut)
	}
}

// isCompanyLeftBlank reports whether a row has a company's name, and nothing in the field that identifies it.
func (r *rowReader) isCompanyLeftBlank(f *table.Field) bool {
	return r.Text(f) == "" && r.Text(fieldDocumentType) == "" && companyName.MatchString(r.doc.BusinessName)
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
