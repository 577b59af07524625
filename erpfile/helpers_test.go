package erpfile_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
)

const cuit = "30712345671"

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(data)
}

func read(t testing.TB, content string) *erpfile.File {
	t.Helper()
	f, err := erpfile.Read(strings.NewReader(content), erpfile.Options{})
	require.NoError(t, err)
	return f
}

// verdict is "skip:CODE", "reject:CODE", or else what plain returns.
func verdict(d bulk.Document, plain string) string {
	switch {
	case d.Skip != nil:
		return "skip:" + d.Skip.Code
	case d.Reject != nil:
		return "reject:" + d.Reject.Code
	}
	return plain
}

func each(f *erpfile.File, show func(bulk.Document) string) (shown []string) {
	for _, d := range f.Documents {
		shown = append(shown, show(d))
	}
	return shown
}

func amountOf(d bulk.Document) string { return verdict(d, d.Amount.String()) }
func dateOf(d bulk.Document) string   { return verdict(d, d.IssueDate.String()) }

func whole(d bulk.Document) string {
	return strings.Join(strings.Fields(fmt.Sprintln(cmp.Or(d.LegalNumber, d.ExternalID), d.Type, d.Amount, d.Currency, d.IssueDate, d.DueDate,
		d.TaxID, d.DocumentType, strings.ToUpper(d.BusinessName), d.AuthCode, d.ParentLegalNumber, verdict(d, ""))), " ")
}

// zipped takes names and contents in turn.
func zipped(t testing.TB, entries ...string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for i := 0; i < len(entries); i += 2 {
		entry, err := w.CreateHeader(&zip.FileHeader{Name: entries[i], Method: zip.Store})
		require.NoError(t, err)
		_, err = entry.Write([]byte(entries[i+1]))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return b.String()
}

func workbook(t testing.TB, fill func(*excelize.File)) string {
	x := excelize.NewFile()
	fill(x)
	b, err := x.WriteToBuffer()
	require.NoError(t, err)
	return b.String()
}

func setRows(t testing.TB, x *excelize.File, sheet string, rows ...[]any) {
	_, err := x.NewSheet(sheet)
	require.NoError(t, err)
	for i, row := range rows {
		require.NoError(t, x.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
	}
}

// rawWorkbook has the given XML as its one sheet.
func rawWorkbook(t testing.TB, sheet, sharedStrings string) string {
	const openXML = "http://schemas.openxmlformats.org"
	const links = openXML + "/officeDocument/2006/relationships"
	return zipped(t,
		"_rels/.rels", `<Relationships xmlns="`+openXML+`/package/2006/relationships"><Relationship Id="a" Type="`+links+`/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml", `<workbook xmlns="`+openXML+`/spreadsheetml/2006/main" xmlns:r="`+links+`"><sheets><sheet name="S" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationships xmlns="`+openXML+`/package/2006/relationships"><Relationship Id="a" Type="`+links+`/worksheet" Target="/xl/s.xml"/></Relationships>`,
		"xl/s.xml", sheet, "xl/sharedStrings.xml", `<sst xmlns="`+openXML+`/spreadsheetml/2006/main">`+sharedStrings+"</sst>")
}

func textCells(texts ...string) string {
	return `<c t="inlineStr"><is><t>` + strings.Join(texts, `</t></is></c><c t="inlineStr"><is><t>`) + `</t></is></c>`
}

// deflated compresses the entries of a ZIP.
func deflated(t testing.TB, archive string) string {
	r, err := zip.NewReader(strings.NewReader(archive), int64(len(archive)))
	require.NoError(t, err)
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	require.NoError(t, w.AddFS(r))
	require.NoError(t, w.Close())
	return b.String()
}
