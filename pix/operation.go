package pix

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/maxpaygo/maxpay-go/idem"
)

// Operation is a transaction, a deposit or a withdrawal. Intent and Amount are required.
type Operation struct {
	// Intent names this one operation for ever, such as "order-123/refund-1". It
	// makes the key, and is not sent. Any other operation, however alike, needs another.
	Intent string
	// Revision, from 1 to 99, says that the intent is deliberately sent anew under
	// another key. It is refused while an earlier one is in doubt. After one that
	// is done, it is a second operation.
	Revision int

	// Amount is in the platform's own unit.
	Amount decimal.Decimal
	// PaymentMethod, such as "PIX", is sent if set.
	PaymentMethod string
	// ExternalCode is your own reference, such as the order's. It deduplicates
	// nothing: one order may have several operations.
	ExternalCode string
	// Extra holds the body's other top-level members, such as the recipient.
	Extra map[string]json.RawMessage
}

// maxExponent keeps an absurd amount from being written out in full.
const maxExponent = 32

var ownMembers = []string{"amount", "paymentMethod", "externalCode", "idempotencyKey"}

func (op *Operation) check() error {
	switch {
	case strings.TrimSpace(op.Intent) == "":
		return errors.New("pix: Intent is required: nothing else can tell a repeat from a new operation")
	case op.Revision < 0 || op.Revision > idem.MaxRevision:
		return fmt.Errorf("pix: Revision must be from 0 to %d", idem.MaxRevision)
	case op.Amount.Sign() <= 0:
		return errors.New("pix: Amount must be above zero")
	case op.Amount.Exponent() < -maxExponent || op.Amount.Exponent() > maxExponent:
		return errors.New("pix: Amount is out of range")
	}
	for name := range op.Extra {
		if slices.ContainsFunc(ownMembers, func(own string) bool { return strings.EqualFold(name, own) }) {
			return fmt.Errorf("pix: Extra must not hold %q, which this package sets", name)
		}
	}
	return nil
}

// encode gives the body, a stored format: members sorted at every depth, no
// spacing, and the amount without trailing zeros. Equal operations give equal bytes.
func (op *Operation) encode(key string) ([]byte, error) {
	members := map[string]jsontext.Value{"amount": jsontext.Value(op.Amount.String())}
	for name, value := range op.Extra {
		members[name] = jsontext.Value(value)
	}
	for name, text := range map[string]string{"paymentMethod": op.PaymentMethod, "externalCode": op.ExternalCode, "idempotencyKey": key} {
		if text == "" {
			continue
		}
		quoted, err := jsonv2.Marshal(text)
		if err != nil {
			return nil, fmt.Errorf("pix: %s is not valid UTF-8", name)
		}
		members[name] = quoted
	}
	body, err := jsonv2.Marshal(members)
	if err != nil {
		return nil, errors.New("pix: a member of Extra is not valid JSON")
	}
	sorted := jsontext.Value(body)
	err = sorted.Format(jsontext.ReorderRawObjects(true))
	return sorted, err
}

var keyNamespace = uuid.MustParse("b1d7a0c2-3e54-4f86-a9c1-5d20e7f8346b")

// key is a stored format. It is a hash in the form of a version 4 UUID, the only
// form that the platform is known to take.
func key(integration, kind, intent string, revision int) string {
	name := fmt.Appendf(nil, "%d:%s %s %d %s", len(integration), integration, kind, revision, intent)
	return uuid.NewHash(sha256.New(), keyNamespace, name, 4).String()
}
