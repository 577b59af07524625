package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPaymentsAreScoredAgainstWhatWasReallyPaid(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write([]byte(`account,issued,paid,cents
1,2024-01-01,2025-01-10,5000
1,2024-01-02,2024-02-01,12100
1,2024-01-03,2024-02-01,24200
1,2024-02-02,2024-03-01,700
2,2024-01-01,2024-03-01,900
2,2024-01-02,2024-02-01,900
`))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	path := filepath.Join(t.TempDir(), "payments.csv.gz")
	require.NoError(t, os.WriteFile(path, zipped.Bytes(), 0o600))

	payments, err := readPayments(path)
	require.NoError(t, err)
	require.Len(t, payments, 4)
	assert.Equal(t, []int64{5000, 12100, 24200}, sortedCents(payments[0].open))
	assert.Equal(t, []int64{700, 5000}, sortedCents(payments[1].open))
	assert.Equal(t, "357.00", lessWithholding(payments[0].deposit).Amount.String())

	counts := func(decide policy) []int {
		s := scorePolicy(decide, payments)
		return []int{s.applied, s.wrong, s.appliedShort}
	}
	assert.Equal(t, []int{4, 0, 0}, counts(match))
	assert.Equal(t, []int{3, 1, 1}, counts(oldestFirst))
}
