package maxpay

import (
	"reflect"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/rest"
)

// parts holds a client's generic machinery, each piece under its type. As typed
// fields, they would be compiled again in every package that mentions a [Client],
// which takes seconds for each. It does not change after [New].
type parts map[reflect.Type]any

func addPart[P any](c *Client, part P) { c.parts[reflect.TypeFor[P]()] = part }

func partOf[P any](c *Client) P { return c.parts[reflect.TypeFor[P]()].(P) }

// resource returns the client's records of type T.
func resource[T any](c *Client) *rest.Resource[T] { return partOf[*rest.Resource[T]](c) }

// record is a pointer to a resource's type.
type record[T any] interface {
	*T
	Record
}

func addResource[T any, P record[T]](c *Client, path string) *rest.Resource[T] {
	r := &rest.Resource[T]{
		API: c.api, Path: path,
		ID: func(r *T) int64 { return P(r).recordID() },
		CreationDate: func(r *T) time.Time {
			if dated, ok := Record(P(r)).(interface{ created() time.Time }); ok {
				return dated.created()
			}
			return time.Time{}
		},
		MismatchError:  func(r *T, diffs []Difference) error { return &MismatchError{P(r), diffs} },
		UpdateError:    func(r *T, notApplied, lost []Difference) error { return &UpdateError{P(r), notApplied, lost} },
		DuplicateError: func(ids []int64) error { return &DuplicateError{ids} },
	}
	addPart(c, r)
	return r
}

// addServices makes each service, and the resource behind it.
func (c *Client) addServices() {
	addResource[ClientRecord](c, "/clients").Upserts = true
	addResource[Associate](c, "/associates").Upserts = true
	addResource[Account](c, "/receivable-accounts")
	addResource[Contact](c, "/contacts")
	addResource[CurrentAccount](c, "/current-accounts")
	addResource[Settlement](c, "/settlements")
	addResource[RouteSettlement](c, "/route-settlements")
	addResource[Webhook](c, "/webhooks")
	addResource[Movement](c, "/movements")

	c.Clients = &ClientService{c}
	c.Associates = &AssociateService{c}
	c.Accounts = &AccountService{c}
	c.Receivables = newReceivableService(c)
	c.Transfers = newTransferService(c)
	c.Contacts = &ContactService{c}
	c.CurrentAccounts = &CurrentAccountService{c}
	c.Settlements = &SettlementService{c}
	c.RouteSettlements = &RouteSettlementService{c}
	c.Reports = &ReportService{c}
	c.Webhooks = &WebhookService{c}
}
