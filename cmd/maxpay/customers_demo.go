package main

import "github.com/maxpaygo/maxpay-go/maxpaytest"

// demoCustomers is invented data.
const demoCustomers = `Código;Razón social;Tipo de documento;CUIT;Sucursal del cliente;Email;Estado
0101;ALMACEN FICTICIO SRL;CUIT;30990001010;;pagos@almacen.example;Activo
0102;KIOSCO INVENTADO SA;CUIT;30990002025;;;Activo
0103;KIOSCO INVENTADO SA;CUIT;30990002025;NORTE;;Activo
0104;DESPENSA DE PRUEBA SRL;CUIT;30990003048;;compras@despensa.example;Activo
0105;PERSONA DE EJEMPLO;CUIL;27990004051;;;Activo
0106;COMPRADOR CON DNI;DNI;99000506;;;Activo
0107;BAZAR IMAGINARIO SRL;CUIT;30990006071;;;Baja
0108;FERRETERIA SUPUESTA SA;CUIT;30990007086;;;Activo
`

// customersLedger is what the fake itself holds after a demo of customers.
type customersLedger struct {
	demoTraffic
	Clients  int `json:"clients"`
	Accounts int `json:"accounts"`
	// Exact counts the customers whose CVU, as shown, is that of a client with their CUIT, branch and code.
	Exact int `json:"exact"`
}

// audit checks the rows against the fake's ledger.
func (s *customersSummary) audit(fake *maxpaytest.Server) {
	clients, accounts := fake.Clients(), fake.Accounts()
	s.Demo = &customersLedger{demoTraffic: trafficOf(fake), Clients: len(clients), Accounts: len(accounts)}
	byID, byCVU := map[int64]maxpaytest.Client{}, map[string]maxpaytest.Client{}
	for _, c := range clients {
		byID[c.ID] = c
	}
	for _, a := range accounts {
		byCVU[a.CVU] = byID[a.ClientID]
	}
	shown := 0
	for _, row := range s.Customers {
		if row.CVU == "" {
			continue
		}
		shown++
		if owner := byCVU[row.CVU]; owner.TaxID == row.TaxID && owner.BranchExternalCode == row.Branch && owner.ExternalID == row.Code {
			s.Demo.Exact++
		}
	}
	if s.Demo.Exact != shown || max(len(clients), len(accounts)) > s.Created+s.Unknown+s.NotAttempted {
		s.fail("the fake's ledger does not match the rows, which is a fault in this program", statusPerson)
	}
}

func (d *customersLedger) print(p *printer) {
	d.printFaults(p)
	p.line("Its own ledger holds %s and %s: %d with the CUIT, code and CVU shown.", count(d.Clients, "client"), count(d.Accounts, "account"), d.Exact)
}
