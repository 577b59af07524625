package erpfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// CustomerList is a list's customers and the conventions that they were read by.
type CustomerList struct {
	// Customers has one entry for each row, in the file's order.
	Customers []bulk.Customer

	// File says how the list was read, and has no documents.
	File
}

var (
	// In a list of customers, a plain "Código" can only be theirs.
	fieldListedCode = table.NewField(fieldCustomerCode.Name, customerCodes+", codigo, code, id, externalId, id externo", "numero")
	fieldEmail      = table.NewField("email", "email cliente, correo, correo electronico, mail", "email facturacion, email 1, email contacto")
	fieldStanding   = table.NewField("status", "estado cliente", "estado", "situacion")
	fieldActive     = table.NewField("active", "activo, activa, habilitado, habilitada, is active, enabled")
	fieldInactive   = table.NewField("inactive", "inactivo, inactiva, inhabilitado, deshabilitado, baja, dado de baja, archivado, disabled, archived")
	fieldLeftOn     = table.NewField("inactiveSince", "fecha baja, fecha inhabilitacion, fecha inha")
)

var customerLayout = &table.Layout{
	Holds: "customers",
	Fields: []*table.Field{
		fieldTaxID, fieldDocumentType, fieldListedCode, fieldName, fieldEmail,
		fieldBranch, fieldBranchDescription, fieldBranchAddress, fieldStanding, fieldActive, fieldInactive, fieldLeftOn,
	},
	Required: [][]*table.Field{{fieldTaxID}, {fieldName, fieldListedCode}},
	Refuse:   refuseOtherLists,
}

var (
	inactiveCustomer = outcome.NewReason("inactive", "the customer is inactive", "",
		"el cliente está inactivo", "")
	unclearStanding = outcome.NewReason("unclear-status",
		"does not say plainly whether the customer is active", "write Sí or No",
		"no dice con claridad si el cliente está activo", "escriba Sí o No")
	codeLeftOut = outcome.NewReason("buyer-left-out",
		"names no customer, though the row suggests a buyer with a CUIT", "write the customer's code on every row",
		"no identifica a un cliente, aunque la fila sugiere un comprador con CUIT", "escriba el código del cliente en cada fila")
)

// CustomerFields returns every field that [Options.Columns] accepts for a customer list.
func CustomerFields() []Field { return fieldsOf(customerLayout) }

// OpenCustomers reads the customer list at path. See [ReadCustomers].
func OpenCustomers(path string, opts Options) (*CustomerList, error) {
	return readPath(path, opts, ReadCustomers)
}

// ReadCustomers reads a customer list for [bulk.EnsureCustomers], as [Read] does
// a sales file. Of the options, it uses Columns and Sheet.
func ReadCustomers(r io.Reader, opts Options) (*CustomerList, error) {
	t, err := table.Open(r, customerLayout, opts.forTable())
	if err != nil {
		return nil, err
	}
	defer t.Close()
	if err := checkBuyerHeader(t.Header); err != nil {
		return nil, err
	}
	prov := findProvColumns(t.Header)
	err = t.Survey(func(row table.Row) bool {
		if t.Header.IsLine() && !isCustomer(row) {
			return false
		}
		prov.survey(row)
		return true
	})
	if err != nil {
		return nil, err
	}
	if err := prov.check(t.Header, "suppliers", "customers"); err != nil {
		return nil, err
	}

	list := &CustomerList{File: *describe(t, nil)}
	err = t.Each(func(row table.Row) { list.Customers = append(list.Customers, readCustomer(row, t.Header)) })
	if err != nil {
		return nil, err
	}
	return list, nil
}

// refuseOtherLists refuses suppliers, who would be given accounts to pay into, and sales, whose plain CUIT may be the seller's.
func refuseOtherLists(h *table.Header) error {
	hasBuyers := slices.ContainsFunc(h.Names, buyerParty.isNamedBy)
	for _, name := range h.Names {
		if !hasBuyers && (supplier.isNamedBy(name) || isSuppliersTaxID(name)) {
			return fmt.Errorf("the file lists suppliers, since it has the column %s: export the customers", table.Quote(name))
		}
	}
	isDocumentNumber := func(name string) bool {
		return fieldLegalNumber.Recognises(name) || fieldPointOfSale.Recognises(name) || strings.Contains(table.Fold(name), "comprobante")
	}
	if slices.ContainsFunc(h.Names, fieldAmount.Recognises) && slices.ContainsFunc(h.Names, isDocumentNumber) {
		return errors.New("the file holds sales, since it has documents and their amounts: it is for `maxpay upload`")
	}
	return nil
}

// isCustomer tells a customer from a totals row or a caption.
func isCustomer(row table.Row) bool {
	if _, err := row.Cell(fieldTaxID).CUIT(); err == nil {
		return true
	}
	return !isTotals(row) && !isCaption(row)
}

func readCustomer(row table.Row, header *table.Header) bulk.Customer {
	// The buyer is read as that of a document, so that both kinds of file agree on who has a CUIT.
	buyer := &bulk.Document{}
	r := &rowReader{Row: row.WithMergedCells(), header: header, doc: buyer}
	r.reportSpreadsheetErrors(customerLayout.Fields...)
	r.readBuyer()
	c := bulk.Customer{
		Line: row.Line, Code: r.code(fieldListedCode), TaxID: buyer.TaxID, BusinessName: buyer.BusinessName, DocumentType: buyer.DocumentType,
		Email: r.Text(fieldEmail), BranchCode: buyer.BranchCode, BranchDescription: buyer.BranchDescription, BranchAddress: buyer.BranchAddress,
		HeadOffice: buyer.HeadOffice, Skip: buyer.Skip,
	}
	if c.Skip != nil && r.isCompanyLeftBlank(fieldTaxID) {
		c.Skip = nil
		r.report(fieldTaxID, buyerLeftOut)
	}
	isInactive := r.readInactive()
	if isInactive {
		c.Skip = cmp.Or(c.Skip, inactiveCustomer)
	}

	if c.Skip == nil || r.Flaw != nil {
		c.Skip, c.Reject = nil, r.rejection()
	}
	return c
}
