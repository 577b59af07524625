package maxpay_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// The compiler builds the methods of such a type again in each of a user's packages.
func TestAClientsFieldsNameNoGenericTypeOfOurs(t *testing.T) {
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		for typ.Kind() == reflect.Pointer {
			typ = typ.Elem()
		}
		if seen[typ] || typ.Kind() != reflect.Struct || !strings.Contains(typ.PkgPath(), "maxpay-go") {
			return
		}
		seen[typ] = true
		assert.NotContains(t, typ.Name(), "[")
		for field := range typ.Fields() {
			visit(field.Type)
		}
	}
	visit(reflect.TypeFor[maxpay.Client]())
	assert.Contains(t, seen, reflect.TypeFor[maxpay.TransferService]())
}
