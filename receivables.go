package maxpay

// ReceivableType says what a receivable is, and so whether it adds to the debt or subtracts from it.
type ReceivableType string

// Invoice and Debt add to the debt. The others subtract, and need a parent.
const (
	Invoice        ReceivableType = "INVOICE"
	Debt           ReceivableType = "DEBT"
	CreditNote     ReceivableType = "CREDIT_NOTE"
	MissingProduct ReceivableType = "MISSING_PRODUCT"
	ReturnProduct  ReceivableType = "RETURN_PRODUCT"
	BrokenProduct  ReceivableType = "BROKEN_PRODUCT"
	Adjustment     ReceivableType = "ADJUSTMENT"
	Retention      ReceivableType = "RETENTION"
)

// Sign is 1 for a type that adds to the debt, -1 for one that subtracts, and 0
// for one that this release does not know.
func (t ReceivableType) Sign() int {
	switch t {
	case Invoice, Debt:
		return 1
	case CreditNote, MissingProduct, ReturnProduct, BrokenProduct, Adjustment, Retention:
		return -1
	}
	return 0
}
