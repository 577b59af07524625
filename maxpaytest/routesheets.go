package maxpaytest

import (
	"cmp"
	"net/url"
	"slices"
	"time"
)

// routeSheet is a route settlement. Its receivables are those whose externalRoutingCode is its code.
type routeSheet struct {
	ID           int64     `json:"id"`
	RouteCode    string    `json:"routeCode"`
	Date         string    `json:"date"`
	AssociateID  int64     `json:"associateId,omitzero"`
	CreationDate time.Time `json:"creationDate"`
}

type routeSheetJSON struct {
	routeSheet
	AccountIDs []int64 `json:"receivableAccountIds"`
	Summary    struct {
		ReceivablesCount int        `json:"receivablesCount"`
		TotalAmount      Cents      `json:"totalAmount"`
		ByReceivableType []subtotal `json:"byReceivableType"`
	} `json:"summary"`
}

func (s *Server) viewRouteSheet(sheet *routeSheet) routeSheetJSON {
	view := routeSheetJSON{routeSheet: *sheet}
	totals := make([]subtotal, len(receivableTypes))
	for _, e := range s.receivablesByRoute.rows(sheet.RouteCode) {
		if r := e.row; r.Status != disabled {
			view.AccountIDs = append(view.AccountIDs, r.AccountID)
			view.Summary.ReceivablesCount++
			view.Summary.TotalAmount += r.signedAmount()
			total := &totals[slices.Index(receivableTypes, r.Type)]
			*total = subtotal{Type: r.Type, Count: total.Count + 1, Amount: total.Amount + r.signedAmount()}
		}
	}
	slices.Sort(view.AccountIDs)
	view.AccountIDs = slices.Compact(view.AccountIDs)
	view.Summary.ByReceivableType = slices.DeleteFunc(totals, func(t subtotal) bool { return t.Count == 0 })
	return view
}

type routeSheetInput struct {
	RouteCode   string `json:"routeCode"`
	Date        string `json:"date"`
	AssociateID int64  `json:"associateId"`
}

func (in *routeSheetInput) check(v *invalidParams) {
	v.required("routeCode", in.RouteCode)
	v.date("date", in.Date)
}

func (s *Server) saveRouteSheet(_ *call, in *routeSheetInput) reply {
	if p := s.checkOwners(0, in.AssociateID); p != nil {
		return p.reply()
	}
	date := cmp.Or(in.Date, s.today())
	for _, e := range s.routeSheets.byID {
		if sheet := e.row; sheet.RouteCode == in.RouteCode && sheet.Date == date {
			sheet.AssociateID = cmp.Or(in.AssociateID, sheet.AssociateID)
			return existingRecord(sheet.ID, s.viewRouteSheet(sheet))
		}
	}
	sheet := s.routeSheets.insert(routeSheet{s.routeSheets.nextID(), in.RouteCode, date, in.AssociateID, s.stamp()}, s.now)
	r := created("route-settlements", sheet.ID, s.viewRouteSheet(sheet))
	r.location = "/v1/route-settlements/" + url.PathEscape(sheet.RouteCode)
	return r
}

func (s *Server) latestRouteSheet(code string) *routeSheet {
	for _, e := range slices.Backward(s.routeSheets.byID) {
		if e.row.RouteCode == code {
			return e.row
		}
	}
	return nil
}

func (s *Server) getRouteSheet(c *call) reply {
	return found(s.viewRouteSheet(s.latestRouteSheet(c.target)))
}

// listRouteSheets lists them all, or those of the associate that the path names.
func (s *Server) listRouteSheets(c *call) reply {
	l := listOf(s.parseQuery(c), s.routeSheets.sorted())
	where(l, c.id, func(sheet *routeSheet) int64 { return sheet.AssociateID })
	return page(s, l, s.viewRouteSheet)
}

func (s *Server) listRouteReceivables(c *call) reply {
	return page(s, listOf(s.parseQuery(c), s.receivablesByRoute.rows(c.target)), s.viewReceivable)
}
