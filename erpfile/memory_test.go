package erpfile_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/erpfile"
)

// allocated returns the bytes that do allocates, which no peak can exceed.
func allocated(do func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func held() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestADocumentHoldsLittleMemory(t *testing.T) {
	const rows = 5000
	lines := strings.SplitAfter(sample(t, "arca-28.csv"), "\n")
	for format, file := range map[string]string{
		"csv":         lines[0] + strings.Repeat(lines[1], rows),
		"fixed width": strings.Repeat(strings.SplitAfter(sample(t, "libro-iva-ventas.txt"), "\n")[0], rows),
	} {
		before := held()
		f := read(t, file)
		assert.Less(t, (held()-before)/rows, int(unsafe.Sizeof(bulk.Document{}))+80, format)
		require.Len(t, f.Documents, rows)
		runtime.KeepAlive(file)
	}
}

func TestRowsPastTheLimitAreRefusedBeforeAnyIsHeld(t *testing.T) {
	file := column("amount") + strings.Repeat("x\n", 5_100_000)
	var err error
	assert.Less(t, allocated(func() { _, err = erpfile.Read(strings.NewReader(file), erpfile.Options{}) }), 6*len(file))
	assert.ErrorContains(t, err, "limit of 5000000 rows")
}

func TestARepeatedTextCountsAsUnpacked(t *testing.T) {
	rows := slices.Repeat([]string{textCells("a", cuit, "1") + `<c t="s"><v>0</v></c>`}, 1000)
	file := deflated(t, rawWorkbook(t, rawSheet(rows...), "<si><t>"+strings.Repeat("x", 500_000)+"</t></si>"))
	require.Less(t, len(file), 8<<10)
	var err error
	assert.Less(t, allocated(func() { _, err = erpfile.Read(strings.NewReader(file), erpfile.Options{}) }), 100<<20)
	assert.ErrorContains(t, err, "limit of 500 times")
}

func TestSheetsPastALimitAreRefused(t *testing.T) {
	for want, sheet := range map[string]string{
		"limit of 1 MiB":        rawSheet(textCells(strings.Repeat("x", 1<<20+1<<13))),
		"limit of 1048576 rows": strings.Replace(rawSheet(textCells("a")), "</row><row>", `</row><row r="1048577">`, 1),
		"limit of 500 times":    rawSheet(slices.Repeat([]string{`<c r="ALL1"><v>1</v></c>`}, 1000)...),
	} {
		_, err := erpfile.Read(strings.NewReader(deflated(t, rawWorkbook(t, sheet, ""))), erpfile.Options{})
		assert.ErrorContains(t, err, want)
	}
}
