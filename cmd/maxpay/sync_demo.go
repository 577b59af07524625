package main

import (
	"github.com/maxpaygo/maxpay-go/bulk"
	"github.com/maxpaygo/maxpay-go/maxpaytest"
)

// Two days' exports of one ERP, with invented data. A demo uploads the first, and syncs the second.
const (
	syncDemoHeader = "legalNumber,receivableType,taxId,businessName,amount,issueDate,dueDate,parentLegalNumber,status\n"

	syncDemoYesterday = syncDemoHeader + `FA-0004-00000001,INVOICE,30990007884,Panadería Las Pruebas SRL,734972.21,2026-05-04,2026-06-03,,
FA-0004-00000002,INVOICE,30990003978,Ferretería La Muestra SRL,561560.43,2026-05-04,2026-06-03,,
FA-0004-00000003,INVOICE,30990007884,Panadería Las Pruebas SRL,121000.00,2026-05-05,2026-06-04,,
NCA-0004-00000001,CREDIT_NOTE,30990007884,Panadería Las Pruebas SRL,12100.00,2026-05-06,,FA-0004-00000003,
FA-0004-00000004,INVOICE,30990003978,Ferretería La Muestra SRL,48400.00,2026-05-06,2026-06-05,,
FA-0004-00000005,INVOICE,30990003978,Ferretería La Muestra SRL,90750.00,2026-05-07,2026-06-06,,
PEDIDO-77,INVOICE,30990007884,Panadería Las Pruebas SRL,15000.00,2026-05-07,2026-06-06,,
`
	syncDemoToday = syncDemoHeader + `FA-0004-00000001,INVOICE,30990007884,Panadería Las Pruebas SRL,734972.21,2026-05-04,2026-06-03,,Pagada
FA-0004-00000002,INVOICE,30990003978,Ferretería La Muestra SRL,561560.43,2026-05-04,2026-06-30,,
FA-0004-00000003,INVOICE,30990007884,Panadería Las Pruebas SRL,121000.00,2026-05-05,2026-06-04,,Anulada
FA-0004-00000005,INVOICE,30990003978,Ferretería La Muestra SRL,90750.00,2026-05-07,2026-06-06,,
PEDIDO-77,INVOICE,30990007884,Panadería Las Pruebas SRL,16500.00,2026-05-07,2026-06-06,,
FA-0004-00000006,INVOICE,30990003978,Ferretería La Muestra SRL,30250.00,2026-05-08,2026-06-07,,
`
)

// audit checks a sync's own account against the fake's ledger.
func (s *syncSummary) audit(fake *maxpaytest.Server) {
	stored := fake.Receivables()
	byID, numbers := map[int64]maxpaytest.Receivable{}, map[string]bool{}
	for _, r := range stored {
		byID[r.ID], numbers[r.LegalNumber] = r, true
	}
	s.Demo = &demoLedger{demoTraffic: trafficOf(fake), Receivables: len(stored), Duplicates: len(stored) - len(numbers)}
	agrees := s.Demo.Duplicates == 0
	for _, row := range s.synced.Rows {
		hasAmount := int64(byID[row.ReceivableID].Amount) == row.Document.Amount.Abs().Cents()
		if row.ReceivableID != 0 && hasAmount {
			s.Demo.Exact++
		} else if row.Outcome == bulk.Created && !s.DryRun {
			agrees = false
		}
	}
	for _, c := range s.synced.Changes {
		r := byID[c.ReceivableID]
		values := map[string]string{
			"amount": r.Amount.String(), "issueDate": r.IssueDate, "dueDate": r.DueDate, "description": r.Description, "status": r.Status,
		}
		if c.Applied && values[c.Field] != c.New {
			agrees = false
		}
	}
	if !agrees {
		s.fail("the fake's ledger does not match the sync, which is a fault in this program", statusPerson)
	}
}
