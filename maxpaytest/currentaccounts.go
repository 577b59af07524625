package maxpaytest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/cbu"
)

// MainAccountID is the id of the MAIN current account, which every fake has.
const MainAccountID int64 = 501

const defaultBalance Cents = 1_000_000_000_000_00

// CurrentAccount holds the integrator's own money.
type CurrentAccount struct {
	ID                 int64     `json:"id"`
	AccountType        string    `json:"accountType"`
	CVU                string    `json:"cvu"`
	Alias              string    `json:"alias"`
	CurrencyCode       string    `json:"currencyCode"`
	Status             string    `json:"status"`
	Balance            Cents     `json:"balance,omitzero"`
	LastSettlementDate time.Time `json:"lastSettlementDate,omitzero"`
	CreationDate       time.Time `json:"creationDate"`
	ModificationDate   time.Time `json:"modificationDate"`
}

// SeedSubAccount opens a SUB current account, to which an internal transfer can go.
func (s *Server) SeedSubAccount(balance Cents) CurrentAccount {
	s.lock()
	defer s.unlock()
	return *s.openCurrentAccount("SUB", balance)
}

func (s *Server) openCurrentAccount(accountType string, balance Cents) *CurrentAccount {
	id := s.currentAccounts.nextID()
	return s.currentAccounts.insert(CurrentAccount{
		ID: id, AccountType: accountType, CVU: cvuOf(id), Alias: fmt.Sprintf("fake.empresa.%d", id),
		CurrencyCode: pesos, Status: active, Balance: balance, CreationDate: s.stamp(), ModificationDate: s.stamp(),
	}, s.now)
}

// The fake's CVUs and CBUs have valid check digits, under an invented provider and bank. A CVU starts with 000.
const (
	fakeProvider = 9999
	fakeBank     = 9990001
)

func cvuOf(id int64) string { return cbu.New(fakeProvider, id) }
func cbuOf(id int64) string { return cbu.New(fakeBank, id) }

// viewCurrentAccount leaves out the balance, which has an endpoint of its own.
func viewCurrentAccount(a *CurrentAccount) CurrentAccount {
	view := *a
	view.Balance = 0
	return view
}

func (s *Server) getCurrentAccount(c *call) reply {
	return found(viewCurrentAccount(s.currentAccounts.get(c.id)))
}

func (s *Server) getBalances(c *call) reply {
	return found(map[string]Cents{"balance": s.currentAccounts.get(c.id).Balance})
}

func (s *Server) listCurrentAccounts(c *call) reply {
	l := listOf(s.parseQuery(c, "accountType", "status", "ids"), s.currentAccounts.sorted())
	where(l, l.oneOf("accountType", "MAIN", "SUB"), func(a *CurrentAccount) string { return a.AccountType })
	where(l, l.oneOf("status", active, disabled), func(a *CurrentAccount) string { return a.Status })
	if l.Has("ids") {
		ids := strings.Split(strings.Join(l.Values["ids"], ","), ",")
		l.keep(func(a *CurrentAccount) bool { return slices.Contains(ids, strconv.FormatInt(a.ID, 10)) })
	}
	return page(s, l, viewCurrentAccount)
}
