package erpfile

import (
	"strings"
	"unicode"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/bulk"
)

const cuitDigits = 11

// readBuyer sets the account, or the client that has it.
func (b *builder) readBuyer() {
	doc := b.doc
	doc.BusinessName, doc.BranchCode = b.intern(b.cell[fieldName]), b.intern(b.cell[fieldBranch])
	if doc.BranchCode != "" {
		doc.BranchDescription = b.intern(b.cell[fieldBranchDescription])
		doc.BranchAddress = b.intern(b.cell[fieldBranchAddress])
	}
	doc.HeadOffice = doc.BranchCode == "" && b.head.has(fieldBranch)
	if text := b.cell[fieldAccount]; text != "" {
		id, ok := wholeNumber(text, 19)
		if doc.AccountID = int64(id); !ok || id == 0 {
			doc.AccountID = 0
			b.report(fieldAccount, badAccount)
		}
	}
	// An account needs no tax id.
	if skip := b.readTaxID(); skip != nil && b.cell[fieldAccount] != "" {
		doc.TaxID = ""
	} else if skip != nil && doc.Skip == nil {
		doc.Skip = skip
	}
}

// readTaxID returns the reason to skip a buyer that the API cannot hold.
func (b *builder) readTaxID() *bulk.Reason {
	if b.reported(fieldTaxID) || b.reported(fieldDocumentType) {
		return nil
	}
	text := withoutZeroDecimals(b.cell[fieldTaxID])
	digits, label := onlyDigits(text), ""
	if strings.ContainsFunc(text, unicode.IsLetter) {
		label = strings.Join(words(strings.Map(dropDigit, text)), "")
	}
	nobody := strings.Trim(digits, "0") == "" && (label == "" || meansNobody(label))
	if !nobody {
		b.doc.TaxID = b.intern(digits)
	}

	documentType := b.documentType(label)
	switch documentType {
	case "80", "cuit", "cuitcuil":
		b.doc.DocumentType = maxpay.CUIT
	case "86", "cuil":
		b.doc.DocumentType = maxpay.CUIL
	case "":
		if nobody {
			return noBuyer
		} else if label == "" && (len(digits) == 7 || len(digits) == 8) {
			return buyerWithoutCUIT
		}
	case "96", "dni", "87", "cdi", "89", "le", "90", "lc", "91", "ci", "ciextranjera", "94", "pasaporte":
		return buyerWithoutCUIT
	default:
		if documentType == "99" || meansNobody(documentType) {
			return noBuyer
		}
		b.report(fieldDocumentType, unknownDocumentType)
	}

	switch {
	case nobody && b.cell[fieldAccount] != "":
	case isScientific(text), b.isWorkbook && b.isNumeric(fieldTaxID) && wasRounded(digits):
		b.doc.TaxID = b.intern(text)
		b.report(fieldTaxID, lostDigits)
	case len(digits) != cuitDigits || label != "" && label != "cuit" && label != "cuil" && label != "ar":
		b.report(fieldTaxID, badTaxID)
	case !hasCheckDigit(digits):
		b.report(fieldTaxID, badCheckDigit)
	}
	return nil
}

// documentType returns ARCA's code or a folded name, from its column or from a label such as "DNI 12345678".
func (b *builder) documentType(label string) string {
	text := b.cell[fieldDocumentType]
	if n := leadingDigits(text); n > 0 {
		return strings.TrimLeft(text[:n], "0")
	}
	if text == "" && (label == "dni" || label == "cuil") {
		return label
	}
	name, ok := b.documentTypes[text]
	if !ok {
		name = strings.Join(words(text), "")
		b.documentTypes[b.intern(text)] = name
	}
	return name
}

func dropDigit(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
}

func meansNobody(folded string) bool {
	switch folded {
	case "cf", "consumidorfinal", "sd", "sindatos", "sincuit", "sinidentificar", "sinidentificarventaglobaldiaria", "otro", "docotro":
		return true
	}
	return false
}

func hasCheckDigit(cuit string) bool {
	sum := 0
	for i, weight := range [...]int{5, 4, 3, 2, 7, 6, 5, 4, 3, 2} {
		sum += weight * int(cuit[i]-'0')
	}
	return cuit[cuitDigits-1] == "09987654321"[sum%11]
}
