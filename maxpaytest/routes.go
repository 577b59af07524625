package maxpaytest

import "net/http"

const loginPath = "/v1/auth/login"

func on(pattern, scope string, handle handler) route {
	return route{pattern: pattern, scope: scope, handle: handle}
}

func (r route) keyRequired() route {
	r.needsKey = true
	return r
}

func (r route) businessKey(has func(body []byte) bool) route {
	r.hasBusinessKey = has
	return r
}

func always([]byte) bool { return true }

// accepted is the placeholder for an asynchronous call of which only the path is documented.
func (*Server) accepted(*call, *anyObject) reply {
	return reply{status: http.StatusAccepted, value: map[string]string{"status": processing}}
}

// Transfers and contacts have no documented scope, so any token may use them.
var apiRoutes = routeMap([]route{
	on("POST "+loginPath, "", withBody((*Server).login)),
	on("GET /v1/me", "", locked((*Server).me)),

	on("POST /v1/clients", "clients:write", withBody((*Server).createClient)).businessKey(always),
	on("GET /v1/clients", "clients:read", locked((*Server).listClients)),
	on("GET /v1/clients/{id}", "clients:read", locked((*Server).getClient)),
	on("PUT /v1/clients/{id}", "clients:write", edit((*Server).clientAsInput, (*Server).updateClient, (*Server).getClient)),
	on("GET /v1/clients/{id}/receivable-accounts", "receivable-accounts:read", locked((*Server).listClientAccounts)),

	on("POST /v1/associates", "associates:write", withBody((*Server).createAssociate)).businessKey(always),
	on("GET /v1/associates", "associates:read", locked((*Server).listAssociates)),
	on("GET /v1/associates/{id}", "associates:read", locked((*Server).getAssociate)),
	on("PUT /v1/associates/{id}", "associates:write", edit((*Server).associateAsInput, (*Server).updateAssociate, (*Server).getAssociate)),
	on("DELETE /v1/associates/{id}", "associates:write", locked((*Server).disableAssociate)),
	on("POST /v1/associates/{id}/activations", "associates:write", locked((*Server).activateAssociate)),
	on("GET /v1/associates/{id}/receivable-accounts", "receivable-accounts:read", locked((*Server).listAssociateAccounts)),
	on("GET /v1/associates/{id}/route-settlements", "route-settlements:read", locked((*Server).listRouteSheets)),

	on("POST /v1/receivable-accounts", "receivable-accounts:write", withBody((*Server).createAccount)).keyRequired().businessKey(always),
	on("GET /v1/receivable-accounts", "receivable-accounts:read", locked((*Server).listAccounts)),
	on("GET /v1/receivable-accounts/{id}", "receivable-accounts:read", locked((*Server).getAccount)),
	on("PUT /v1/receivable-accounts/{id}", "receivable-accounts:write", edit((*Server).accountAsInput, (*Server).updateAccount, (*Server).getAccount)),
	on("PUT /v1/receivable-accounts/{id}/status", "receivable-accounts:write", withBody((*Server).setAccountStatus)),
	on("DELETE /v1/receivable-accounts/{id}", "receivable-accounts:write", locked((*Server).disableAccount)),
	on("POST /v1/receivable-accounts/{id}/activations", "receivable-accounts:write", locked((*Server).activateAccount)),
	on("POST /v1/receivable-accounts/{id}/operator-changes", "receivable-accounts:write", withBody((*Server).accepted)),
	on("POST /v1/receivable-accounts/batches", "receivable-accounts:write", withBody((*Server).accepted)),
	on("GET /v1/receivable-accounts/{id}/receivables", "receivables:read", locked((*Server).listAccountReceivables)),
	on("GET /v1/receivable-accounts/{id}/movements", "movements:read", locked((*Server).listAccountMovements)),
	on("GET /v1/receivable-accounts/{id}/settlements", "settlements:read", locked((*Server).listAccountSettlements)),

	on("POST /v1/receivables", "receivables:write", withBody((*Server).createReceivable)).keyRequired().businessKey(hasLegalNumber),
	on("GET /v1/receivables", "receivables:read", locked((*Server).listReceivables)),
	on("GET /v1/receivables/{id}", "receivables:read", locked((*Server).getReceivable)),
	on("PUT /v1/receivables/{id}", "receivables:write", edit((*Server).receivableAsInput, (*Server).updateReceivable, (*Server).getReceivable)),
	on("PATCH /v1/receivables/{id}/status", "receivables:write", withBody((*Server).setReceivableStatus)),
	on("DELETE /v1/receivables/{id}", "receivables:write", locked((*Server).disableReceivable)),
	on("POST /v1/receivables/batches", "receivables:write", (*Server).submitBatch),
	on("GET /v1/receivables/batches/{id}", "receivables:read", locked((*Server).getBatchAtLocation)),
	on("GET /v1/batches/{id}", "receivables:read", locked((*Server).getBatch)),

	on("POST /v1/webhooks", "webhooks:admin", withBody((*Server).createWebhook)),
	on("GET /v1/webhooks", "webhooks:admin", locked((*Server).listWebhooks)),
	on("GET /v1/webhooks/{id}", "webhooks:admin", locked((*Server).getWebhook)),
	on("PUT /v1/webhooks/{id}", "webhooks:admin", edit((*Server).webhookAsInput, (*Server).updateWebhook, (*Server).getWebhook)),
	on("DELETE /v1/webhooks/{id}", "webhooks:admin", locked((*Server).deleteWebhook)),
	on("POST /v1/webhooks/{id}/pauses", "webhooks:admin", locked(setWebhookStatus("PAUSED"))),
	on("POST /v1/webhooks/{id}/activations", "webhooks:admin", locked(setWebhookStatus(active))),
	on("POST /v1/webhooks/{id}/secret-rotations", "webhooks:admin", locked((*Server).rotateSecret)),
	on("POST /v1/webhooks/{id}/deliveries", "webhooks:admin", locked((*Server).sendTestEvent)),
	on("GET /v1/webhooks/{id}/deliveries", "webhooks:admin", locked((*Server).listDeliveries)),

	on("GET /v1/current-accounts", "current-accounts:read", locked((*Server).listCurrentAccounts)),
	on("GET /v1/current-accounts/{id}", "current-accounts:read", locked((*Server).getCurrentAccount)),
	on("GET /v1/current-accounts/{id}/balances", "current-accounts:read", locked((*Server).getBalances)),
	on("GET /v1/current-accounts/{id}/movements", "movements:read", locked((*Server).listCurrentMovements)),

	on("POST /v1/transfers", "", withBody((*Server).createTransfer)),
	on("GET /v1/transfers", "", locked((*Server).listTransfers)),
	on("GET /v1/transfers/{id}", "", locked((*Server).getTransfer)),
	on("POST /v1/transfers/{id}/cancellations", "", locked((*Server).cancelTransfer)),

	on("POST /v1/contacts", "", withBody((*Server).createContact)).businessKey(always),
	on("GET /v1/contacts", "", locked((*Server).listContacts)),
	on("GET /v1/contacts/{id}", "", locked((*Server).getContact)),
	on("PUT /v1/contacts/{id}", "", edit((*Server).contactAsInput, (*Server).updateContact, (*Server).getContact)),
	on("DELETE /v1/contacts/{id}", "", locked((*Server).deleteContact)),

	on("GET /v1/settlements", "settlements:read", locked((*Server).listSettlements)),
	on("GET /v1/settlements/{id}", "settlements:read", locked((*Server).getSettlement)),
	on("GET /v1/settlements/{id}/items", "settlements:read", locked((*Server).listSettlementItems)),

	on("POST /v1/route-settlements", "route-settlements:write", withBody((*Server).saveRouteSheet)).businessKey(always),
	on("GET /v1/route-settlements", "route-settlements:read", locked((*Server).listRouteSheets)),
	on("GET /v1/route-settlements/{id}", "route-settlements:read", locked((*Server).getRouteSheet)),
	on("GET /v1/route-settlements/{id}/receivables", "route-settlements:read", locked((*Server).listRouteReceivables)),

	on("POST /v1/reports/movements", "reports:read", withBody((*Server).accepted)),
	on("POST /v1/reports/settlements", "reports:read", withBody((*Server).accepted)),
})
