package maxpay

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/maxpaygo/maxpay-go/internal/check"
	"github.com/maxpaygo/maxpay-go/internal/lenient"
	"github.com/maxpaygo/maxpay-go/internal/rest"
)

// RouteSettlementService is /route-settlements: the receivables of one delivery route.
type RouteSettlementService struct {
	c *Client
}

// RouteSettlement sums up a route sheet. Its amounts have their signs.
type RouteSettlement struct {
	ID          int64   `json:"id"`
	RouteCode   string  `json:"routeCode"`
	Date        Date    `json:"date,omitzero"`
	AssociateID int64   `json:"associateId,omitzero"`
	AccountIDs  []int64 `json:"receivableAccountIds"`
	Summary     struct {
		ReceivablesCount int         `json:"receivablesCount"`
		TotalAmount      Amount      `json:"totalAmount"`
		ByReceivableType []TypeTotal `json:"byReceivableType"`
	} `json:"summary"`
	CreationDate time.Time `json:"creationDate,omitzero"`
}

func (r *RouteSettlement) recordID() int64 { return r.ID }

// TypeTotal adds up a route's receivables of one type.
type TypeTotal struct {
	Type   ReceivableType `json:"type"`
	Count  int            `json:"count"`
	Amount Amount         `json:"amount"`
}

// RouteSettlementParams describes a route sheet. RouteCode is required, and unique for a date.
type RouteSettlementParams struct {
	RouteCode   string `json:"routeCode"`
	Date        Date   `json:"date,omitzero"`
	AssociateID int64  `json:"associateId,omitzero"`
}

var routeForm = rest.Form{Names: []string{"routeCode", "date", "associateId"}, Clearable: []string{"associateId"}}

// Save is POST /route-settlements, which creates or updates the sheet of a route
// and date. An empty Date is today, and an empty AssociateID keeps the sheet's
// associate. Like any update, it has a random key. See [WithCleared] and [UpdateError].
func (s *RouteSettlementService) Save(ctx context.Context, p RouteSettlementParams, opts ...CallOption) (_ *RouteSettlement, err error) {
	ctx, call := s.c.api.StartCall(ctx, "RouteSettlements.Save")
	defer call.End(&err)
	if err := cmp.Or(checkRouteCode(p.RouteCode), check.OptionalID("associateId", p.AssociateID)); err != nil {
		return nil, err
	}
	change := func(r *RouteSettlement) error {
		r.RouteCode = p.RouteCode
		rest.SetIfGiven(&r.Date, p.Date)
		rest.SetIfGiven(&r.AssociateID, p.AssociateID)
		return nil
	}
	e := rest.Edit[RouteSettlement]{Form: routeForm, Change: change}
	opts, err = e.Prepare(opts)
	if err != nil {
		return nil, err
	}
	stored, err := s.findSheet(ctx, p)
	if err != nil {
		return nil, err
	}
	stored = cmp.Or(stored, &RouteSettlement{})

	// No endpoint reads a sheet by its id or date, so the reply serves as the read-back.
	var saved *RouteSettlement
	send := func(body []byte) (rest.Write, error) {
		w, err := rest.NewChange(http.MethodPost, resource[RouteSettlement](s.c).Path, body, opts)
		if err != nil {
			return w, err
		}
		saved, err = resource[RouteSettlement](s.c).Create(ctx, w)
		return w, err
	}
	read := func() (*RouteSettlement, error) {
		if saved != nil {
			return saved, nil
		}
		return orNotFound(s.findSheet(ctx, p))
	}
	return resource[RouteSettlement](s.c).Apply(e, stored, send, read)
}

// findSheet returns the sheet that saving p would update, or nil.
// A route has a sheet for each date, and Get shows only one of them. The list is
// read for the others only if p has no associate: otherwise p leaves nothing to keep.
func (s *RouteSettlementService) findSheet(ctx context.Context, p RouteSettlementParams) (*RouteSettlement, error) {
	today := DateOf(s.c.api.Sender.Now().In(lenient.Argentina))
	date := cmp.Or(p.Date, today)
	sheet, err := s.Get(ctx, p.RouteCode)
	switch {
	case rest.IsAbsent(err):
		return nil, nil
	case err != nil:
		return nil, err
	case sheet.Date == date:
		return sheet, nil
	case p.AssociateID != 0:
		return nil, nil
	}
	for sheet, err := range s.List(ctx) {
		if err != nil {
			return nil, err
		}
		if sheet.RouteCode == p.RouteCode && sheet.Date == date {
			return sheet, nil
		}
	}
	return nil, nil
}

// List is GET /route-settlements.
func (s *RouteSettlementService) List(ctx context.Context) iter.Seq2[*RouteSettlement, error] {
	return resource[RouteSettlement](s.c).List(ctx, rest.Filter[RouteSettlement]{})
}

// Get is GET /route-settlements/{routeCode}.
func (s *RouteSettlementService) Get(ctx context.Context, routeCode string) (*RouteSettlement, error) {
	if err := checkRouteCode(routeCode); err != nil {
		return nil, err
	}
	return resource[RouteSettlement](s.c).GetAt(ctx, s.pathOf(routeCode), nil)
}

// Receivables is GET /route-settlements/{routeCode}/receivables.
func (s *RouteSettlementService) Receivables(ctx context.Context, routeCode string) iter.Seq2[*Receivable, error] {
	return resource[Receivable](s.c).ListAt(ctx, s.pathOf(routeCode)+"/receivables", rest.Filter[Receivable]{Err: checkRouteCode(routeCode)})
}

func (s *RouteSettlementService) pathOf(routeCode string) string {
	return resource[RouteSettlement](s.c).Path + "/" + url.PathEscape(routeCode)
}

// checkRouteCode refuses the two codes that no escaping keeps from naming another path.
func checkRouteCode(code string) error {
	return cmp.Or(check.Text("routeCode", code), check.That(code != "." && code != "..", "routeCode", "must not be only dots"))
}
