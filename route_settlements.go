package maxpay

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
)

// RouteSettlementService is /route-settlements: the receivables of one delivery route.
type RouteSettlementService struct {
	col collection[RouteSettlement, *RouteSettlement]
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

// Save is POST /route-settlements, which creates or updates. Like any update, it has a random key.
func (s *RouteSettlementService) Save(ctx context.Context, p RouteSettlementParams, opts ...CallOption) (*RouteSettlement, error) {
	w, err := newPost(s.col.path, &p, opts)
	return s.col.create(ctx, &w, cmp.Or(checkRouteCode(p.RouteCode), checkOptionalID("associateId", p.AssociateID), err))
}

// List is GET /route-settlements.
func (s *RouteSettlementService) List(ctx context.Context) iter.Seq2[*RouteSettlement, error] {
	return list(ctx, s.col.c, listing[RouteSettlement]{path: s.col.path})
}

// Get is GET /route-settlements/{routeCode}.
func (s *RouteSettlementService) Get(ctx context.Context, routeCode string) (*RouteSettlement, error) {
	if err := checkRouteCode(routeCode); err != nil {
		return nil, err
	}
	route, _, err := s.col.fetch(ctx, idem.Request{Method: http.MethodGet, Path: s.pathOf(routeCode)})
	return route, err
}

// Receivables is GET /route-settlements/{routeCode}/receivables.
func (s *RouteSettlementService) Receivables(ctx context.Context, routeCode string) iter.Seq2[*Receivable, error] {
	return list(ctx, s.col.c, listing[Receivable]{path: s.pathOf(routeCode) + "/receivables", err: checkRouteCode(routeCode)})
}

func (s *RouteSettlementService) pathOf(routeCode string) string {
	return s.col.path + "/" + url.PathEscape(routeCode)
}

// checkRouteCode refuses the two codes that no escaping keeps from naming another path.
func checkRouteCode(code string) error {
	return cmp.Or(checkText("routeCode", code), check(code != "." && code != "..", "routeCode", "must not be only dots"))
}
