package cbu_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/maxpaygo/maxpay-go/internal/cbu"
)

func TestEveryMistypedDigitIsCaught(t *testing.T) {
	for _, valid := range []string{"2850590940090418135201", "0170099220000067797370", "9990001800000000000116"} {
		assert.NoError(t, cbu.Check(valid))
		for place := range valid {
			for step := byte(1); step <= 9; step++ {
				mistyped := []byte(valid)
				mistyped[place] = '0' + (valid[place]-'0'+step)%10
				assert.ErrorIs(t, cbu.Check(string(mistyped)), cbu.ErrCheckDigit, "%s", mistyped)
			}
		}
	}
}

func TestACBUHas22Digits(t *testing.T) {
	for _, text := range []string{"", "170099220000067797370", "28505909400904181352011", "285059094009041813520x", "2850590940090418135201\n"} {
		assert.ErrorIs(t, cbu.Check(text), cbu.ErrLength, text)
	}
}

func TestNewAddsBothCheckDigits(t *testing.T) {
	assert.Equal(t, "9990001800000000000116", cbu.New(9990001, 11))
	assert.Equal(t, "0170099220000067797370", cbu.New(170099, 2000006779737))
}

func TestAliases(t *testing.T) {
	for text, want := range map[string]bool{
		"molino": true, "Molino.del-Sur.2026x": true,
		"corto": false, "molino.del.sur.2026.x": false, "molino sur": false, "peña.sur": false, "molino_sur": false, "4009041813": false, "123-456.7": false,
	} {
		assert.Equal(t, want, cbu.IsAlias(text), text)
	}
}
