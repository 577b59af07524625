package table_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/maxpaygo/maxpay-go/internal/table"
)

var (
	name  = table.NewField("name")
	names = &table.Layout{Fields: []*table.Field{name}, Required: [][]*table.Field{{name}}}
)

func TestALargeWorkbookIsNeverWrittenToDisk(t *testing.T) {
	x := excelize.NewFile()
	require.NoError(t, x.SetCellStr("Sheet1", "A1", "name"))
	// excelize would put a part of over 16 MiB in a file. The random bytes keep this one from being a bomb.
	x.Pkg.Store("xl/worksheets/sheet2.xml", append(randomBytes(t, 64<<10), make([]byte, 16<<20)...))
	file, err := x.WriteToBuffer()
	require.NoError(t, err)
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)

	opened, err := table.Open(file, names, table.Options{})
	require.NoError(t, err)
	defer opened.Close()
	written, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, written)
}

func TestAWorkbookThatFailsItsChecksumIsRefused(t *testing.T) {
	x := excelize.NewFile()
	require.NoError(t, x.SetSheetCol("Sheet1", "A1", &[]string{"name", "Norte"}))
	packed, err := x.WriteToBuffer()
	require.NoError(t, err)
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	require.NoError(t, err)

	for _, damagedPart := range []string{"xl/sharedStrings.xml", "xl/styles.xml", "xl/worksheets/sheet1.xml"} {
		var file bytes.Buffer
		w := zip.NewWriter(&file)
		for _, part := range archive.File {
			part := *part
			if part.Name == damagedPart {
				part.CRC32++
			}
			require.NoError(t, w.Copy(&part))
		}
		require.NoError(t, w.Close())
		opened, err := table.Open(&file, names, table.Options{})
		if err == nil {
			err = opened.Each(func(table.Row) {})
		}
		assert.ErrorIs(t, err, zip.ErrChecksum, damagedPart)
	}
}

func randomBytes(t *testing.T, size int64) []byte {
	data, err := io.ReadAll(io.LimitReader(rand.NewChaCha8([32]byte{}), size))
	require.NoError(t, err)
	return data
}

func TestRowsKeepTheirLines(t *testing.T) {
	x := excelize.NewFile()
	for cell, text := range map[string]string{"B3": "name", "B4": "a", "B7": "b", "C8": "x"} {
		require.NoError(t, x.SetCellStr("Sheet1", cell, text))
	}
	require.NoError(t, x.SetCellFormula("Sheet1", "B8", "B7"))
	sheet, err := x.WriteToBuffer()
	require.NoError(t, err)

	for _, tt := range []struct{ file, want string }{
		{"name\ra\r\n\nb", "2:a 4:b"},
		{`[{"name":"a"},{"name":"b"}]`, "1:a 2:b"},
		{"\n{\"count\":2,\n\"data\":[\n{\"name\":\"a\"},\n\n{\"NAME\":\"b\"}]}", "4:a 6:b"},
		{`{"result":{"data":[{"name":"a"}]}}`, "1:a"},
		{"{\"name\":\"a\"},\n{\"name\n{\"name\":\"b\"}", "1:a 2: 3:b"},
		{sheet.String(), "4:a 7:b 8:#VALUE!"},
	} {
		opened, err := table.Open(strings.NewReader(tt.file), names, table.Options{})
		require.NoError(t, err)
		var rows []string
		require.NoError(t, opened.Each(func(row table.Row) { rows = append(rows, fmt.Sprint(row.Line, ":", row.Text(name))) }))
		assert.Equal(t, tt.want, strings.Join(rows, " "))
	}
}
