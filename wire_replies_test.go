package maxpay_test

import (
	"encoding/json"
	"time"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// Each resource has a reply with every member, and one with the nulls that the API shows.

const (
	// wireTail ends a reply with its timestamps and a member that no release knows.
	wireTail = `"creationDate":"2026-05-15T10:30:00-03:00","modificationDate":"2026-05-16T11:45:10-03:00","addedLater":{"id":[1]}}`

	// Where no shape is documented, bytes must pass untouched: spacing, order and digits.
	wireRawBody  = `{ "z": 1.10, "a": "Ñ" }`
	wireRawReply = `{"z": 9007199254740993, "a": [ 1.50 ]}`
)

var (
	wireCreated  = wireTime("2026-05-15T10:30:00-03:00")
	wireModified = wireTime("2026-05-16T11:45:10-03:00")
	wireFrom     = time.Date(2026, 5, 1, 3, 0, 0, 0, time.UTC)
	wireTo       = time.Date(2026, 6, 1, 2, 59, 59, 0, time.UTC)
	wireRaw      = json.RawMessage(wireRawReply)
	wireAmount   = maxpay.MustParseAmount
	wireDate     = maxpay.MustParseDate
)

func wireTime(s string) time.Time {
	t, err := time.Parse(time.RFC3339, s)
	if err != nil {
		panic(err)
	}
	return t
}

const (
	wireBranchJSON = `{"id":101,"businessName":"Almacén Peña","taxId":"30998888887","documentType":"CUIT","email":"pagos@pena.example",
		"externalId":"C-17","branchExternalCode":"SUC-2","branchDescription":"Sur","branchReferenceAddress":"Mitre 100","addedLater":1}`
	wireHeadOfficeJSON = `{"id":102,"businessName":"Kiosco Sur","taxId":"20123456786","documentType":"CUIL","email":null,
		"branchExternalCode":null,"branchDescription":null,"branchReferenceAddress":null}`

	wireAssociateJSON = `{"id":201,"type":"DRIVER","name":"Ana","lastName":"Muñoz","email":"ana@pena.example","taxId":"27234567891",
		"documentNumber":"23456789","phone":"+5491155550000","address":"Mitre 200","parentAssociateId":200,"status":"ACTIVE",` + wireTail
	wireBareAssociateJSON = `{"id":202,"type":"A_NEW_TYPE","address":null,"parentAssociateId":null,"status":"DISABLED"}`

	wireNewAccountJSON = `{"id":301,"cvu":null,"alias":null,"currencyCode":"ARS","status":"PROVISIONING","owner":{"type":"CLIENT","id":101},` + wireTail
	wireAccountJSON    = `{"id":301,"cvu":"0000003100000000000301","alias":"pena.sur.mp","currencyCode":"ARS","status":"ACTIVE",
		"owner":{"type":"CLIENT","id":101,"displayName":"Almacén Peña","taxId":"30998888887"},"stats":{"pendingAmount":12500},` + wireTail
	wireJointAccountJSON = `{"id":301,"currencyCode":"ARS","status":"ACTIVE","owner":{"type":"CLIENT_AND_ASSOCIATE","clientId":101,"associateId":201,
		"client":{"displayName":"Almacén Peña","taxId":"30998888887","branchExternalCode":"SUC-2"},
		"associate":{"displayName":"Ana Muñoz","taxId":"27234567891"}}}`

	wireInvoiceDataJSON = `{"version":"1","pointOfSale":"0001","quote":"1.00","rawDocumentType":"003","recipientDocumentType":"80","authCodeType":"E","authCode":"74123456789012"}`
	wireNoteJSON        = `{"id":402,"receivableAccountId":301,"amount":73674477.99,"currencyCode":"ARS","receivableType":"CREDIT_NOTE",
		"clientId":101,"associateId":201,"parentReceivableId":401,"legalNumber":"0001-NC-00001","externalId":"77","description":"Devolución",
		"externalRoutingCode":"R-7","issueDate":"2026-05-14","dueDate":"2026-05-30","receivableDate":"2026-05-15",
		"attachmentUri":"https://erp.example/nc?n=1&f=pdf","invoiceData":` + wireInvoiceDataJSON + `,"status":"PENDING",` + wireTail
	wireInvoiceJSON = `{"id":401,"receivableAccountId":301,"amount":45000.00,"currencyCode":"ARS","receivableType":"INVOICE","clientId":101,
		"associateId":null,"parentReceivableId":null,"legalNumber":"0001-00012345","externalRoutingCode":null,"dueDate":null,
		"attachmentUri":null,"invoiceData":null,"status":"PAID",` + wireTail

	wireMovementJSON = `{"id":901,"receivableAccountId":301,"amount":45000.00,"currencyCode":"ARS","movementType":"CREDIT","operationType":"DEPOSIT",
		"movementDate":"2026-05-16T11:45:10-03:00","balanceAfter":57500.5,"detail":"Transferencia recibida",
		"counterParty":{"name":"Almacén Peña","taxId":"30998888887","routingCode":"0110000000000000000017","routingType":"CBU"},
		"linkedReceivableId":401,"linkedSettlementId":801,"originalMovementId":900,"rollbackMovementId":902,` + wireTail
	wireBareMovementJSON = `{"id":903,"amount":8.4,"movementType":"DEBIT","operationType":"A_NEW_OPERATION","counterParty":null,
		"linkedReceivableId":null,"linkedSettlementId":null,"originalMovementId":null,"rollbackMovementId":null}`

	wireNewWebhookJSON = `{"id":11,"url":"https://erp.example/events","events":["movement.created"],"status":"ACTIVE","secret":"whsec_abcd1234",
		"lastDeliveryAt":null,"lastDeliveryStatus":null}`
	wireWebhookJSON = `{"id":11,"url":"https://erp.example/events","events":["movement.created","receivable.paid"],"status":"PAUSED",
		"secretMaskedTail":"...1234","lastDeliveryAt":"2026-05-16T11:45:10-03:00","lastDeliveryStatus":"SUCCESS",` + wireTail

	wireCurrentAccountJSON = `{"id":501,"accountType":"MAIN","cvu":"0000003100000000000501","alias":"demo.main","currencyCode":"ARS",
		"status":"ACTIVE","lastSettlementDate":"2026-05-16T11:45:10-03:00",` + wireTail

	wireNewTransferJSON = `{"id":601,"type":"OUTGOING_TRANSFER","status":"PENDING","sourceAccountId":501,"amount":19.99,"currencyCode":"ARS",
		"contactId":701,"externalId":"OP-1","scheduledDate":null,"executionDate":null,"failureReason":null}`
	wireTransferJSON = `{"id":601,"type":"INTERNAL_TRANSFER","status":"FAILED","sourceAccountId":501,"amount":150000,"currencyCode":"ARS",
		"destination":{"cbuCvu":"0110000000000000000017","alias":"molino.norte","counterParty":{"name":"Molino Norte","taxId":"30712345671"}},
		"description":"Harina","externalId":"OP-2","scheduledDate":"2026-05-16","executionDate":"2026-05-16T11:45:10-03:00",
		"failureReason":"Cuenta cerrada",` + wireTail

	wireContactJSON = `{"id":701,"name":"Molino Norte","cbuCvu":"0110000000000000000017","alias":"molino.norte","taxId":"30712345671",
		"entity":"Banco Ejemplo",` + wireTail

	wireSettlementJSON = `{"id":801,"cycleDate":"2026-05-15","status":"SETTLED","settledAt":"2026-05-16T11:45:10-03:00","currencyCode":"ARS","itemsCount":48,
		"summary":{"receivablesSettled":{"count":47,"amount":4250000.00},"collectedAmount":4200000.00,"difference":-50000.00,"netAmount":4195350.00,
			"byPaymentMethod":[{"method":"CVU","amount":3800000.00,"count":40}],
			"fees":[{"type":"TAX_IIBB","amount":12750.00,"description":"Ingresos Brutos"}]},
		"source":{"receivableAccountId":301},"destination":{"currentAccountId":501,"accountType":"MAIN"},` + wireTail

	wireRouteJSON = `{"id":851,"routeCode":"R 7/Ñ?","date":"2026-05-15","associateId":201,"receivableAccountIds":[301,302],
		"summary":{"receivablesCount":3,"totalAmount":40000.00,"byReceivableType":[{"type":"CREDIT_NOTE","count":1,"amount":-5000.00}]},` + wireTail
)

var (
	wireBranch = &maxpay.ClientRecord{
		ID: 101, BusinessName: "Almacén Peña", TaxID: "30998888887", DocumentType: maxpay.CUIT, Email: "pagos@pena.example",
		ExternalID: "C-17", BranchExternalCode: "SUC-2", BranchDescription: "Sur", BranchReferenceAddress: "Mitre 100",
	}
	wireHeadOffice = &maxpay.ClientRecord{ID: 102, BusinessName: "Kiosco Sur", TaxID: "20123456786", DocumentType: maxpay.CUIL}

	wireAssociate = &maxpay.Associate{
		ID: 201, Type: "DRIVER", Name: "Ana", LastName: "Muñoz", Email: "ana@pena.example", TaxID: "27234567891", DocumentNumber: "23456789",
		Phone: "+5491155550000", Address: "Mitre 200", ParentID: 200, Status: maxpay.AssociateActive, CreationDate: wireCreated, ModificationDate: wireModified,
	}
	wireBareAssociate = &maxpay.Associate{ID: 202, Type: "A_NEW_TYPE", Status: maxpay.AssociateDisabled}

	wireNewAccount = &maxpay.Account{
		ID: 301, Currency: "ARS", Status: maxpay.AccountProvisioning, Owner: maxpay.Owner{Type: maxpay.OwnerClient, ID: 101},
		CreationDate: wireCreated, ModificationDate: wireModified,
	}
	wireAccount = &maxpay.Account{
		ID: 301, CVU: "0000003100000000000301", Alias: "pena.sur.mp", Currency: "ARS", Status: maxpay.AccountActive,
		Owner: maxpay.Owner{Type: maxpay.OwnerClient, ID: 101, DisplayName: "Almacén Peña", TaxID: "30998888887"},
		Stats: &maxpay.AccountStats{PendingAmount: wireAmount("12500.00")}, CreationDate: wireCreated, ModificationDate: wireModified,
	}
	wireJointAccount = &maxpay.Account{ID: 301, Currency: "ARS", Status: maxpay.AccountActive, Owner: maxpay.Owner{
		Type: maxpay.OwnerJoint, ClientID: 101, AssociateID: 201,
		Client:    maxpay.OwnerDetail{DisplayName: "Almacén Peña", TaxID: "30998888887", BranchExternalCode: "SUC-2"},
		Associate: maxpay.OwnerDetail{DisplayName: "Ana Muñoz", TaxID: "27234567891"},
	}}

	wireInvoiceData = maxpay.InvoiceData{
		Version: "1", PointOfSale: "0001", Quote: "1.00", RawDocumentType: "003", RecipientDocumentType: "80", AuthCodeType: "E", AuthCode: "74123456789012",
	}
	wireNote = &maxpay.Receivable{
		ID: 402, AccountID: 301, Amount: wireAmount("73674477.99"), Currency: "ARS", Type: maxpay.CreditNote, ClientID: 101, AssociateID: 201,
		ParentID: 401, LegalNumber: "0001-NC-00001", ExternalID: "77", Description: "Devolución", ExternalRoutingCode: "R-7",
		IssueDate: wireDate("2026-05-14"), DueDate: wireDate("2026-05-30"), ReceivableDate: wireDate("2026-05-15"),
		AttachmentURI: "https://erp.example/nc?n=1&f=pdf", InvoiceData: wireInvoiceData, Status: maxpay.ReceivablePending,
		CreationDate: wireCreated, ModificationDate: wireModified,
	}
	wireInvoice = &maxpay.Receivable{
		ID: 401, AccountID: 301, Amount: wireAmount("45000"), Currency: "ARS", Type: maxpay.Invoice, ClientID: 101,
		LegalNumber: "0001-00012345", Status: maxpay.ReceivablePaid, CreationDate: wireCreated, ModificationDate: wireModified,
	}

	wireMovement = &maxpay.Movement{
		ID: 901, AccountID: 301, Amount: wireAmount("45000"), Currency: "ARS", Type: maxpay.MovementCredit, Operation: maxpay.OperationDeposit,
		MovementDate: wireModified, BalanceAfter: wireAmount("57500.50"), Detail: "Transferencia recibida",
		CounterParty:       maxpay.CounterParty{Name: "Almacén Peña", TaxID: "30998888887", RoutingCode: "0110000000000000000017", RoutingType: "CBU"},
		LinkedReceivableID: 401, LinkedSettlementID: 801, OriginalMovementID: 900, RollbackMovementID: 902, CreationDate: wireCreated,
	}
	wireBareMovement = &maxpay.Movement{ID: 903, Amount: wireAmount("8.40"), Type: maxpay.MovementDebit, Operation: "A_NEW_OPERATION"}

	wireNewWebhook = &maxpay.Webhook{
		ID: 11, URL: "https://erp.example/events", Events: []string{"movement.created"}, Status: maxpay.WebhookActive, Secret: "whsec_abcd1234",
	}
	wireWebhook = &maxpay.Webhook{
		ID: 11, URL: "https://erp.example/events", Events: []string{"movement.created", "receivable.paid"}, Status: maxpay.WebhookPaused,
		SecretMaskedTail: "...1234", LastDeliveryAt: wireModified, LastDeliveryStatus: "SUCCESS", CreationDate: wireCreated, ModificationDate: wireModified,
	}

	wireCurrentAccount = &maxpay.CurrentAccount{
		ID: 501, Type: maxpay.MainAccount, CVU: "0000003100000000000501", Alias: "demo.main", Currency: "ARS", Status: maxpay.AccountActive,
		LastSettlementDate: wireModified, CreationDate: wireCreated, ModificationDate: wireModified,
	}

	wireNewTransfer = &maxpay.Transfer{
		ID: 601, Type: maxpay.OutgoingTransfer, Status: maxpay.TransferPending, SourceAccountID: 501, Amount: wireAmount("19.99"),
		Currency: "ARS", ContactID: 701, ExternalID: "OP-1",
	}
	wireTransfer = &maxpay.Transfer{
		ID: 601, Type: maxpay.InternalTransfer, Status: maxpay.TransferFailed, SourceAccountID: 501, Amount: wireAmount("150000"), Currency: "ARS",
		Destination: maxpay.Destination{
			CBUCVU: "0110000000000000000017", Alias: "molino.norte", CounterParty: maxpay.Payee{Name: "Molino Norte", TaxID: "30712345671"},
		},
		Description: "Harina", ExternalID: "OP-2", ScheduledDate: wireDate("2026-05-16"), ExecutionDate: wireModified,
		FailureReason: "Cuenta cerrada", CreationDate: wireCreated,
	}

	wireContact = &maxpay.Contact{
		ID: 701, Name: "Molino Norte", CBUCVU: "0110000000000000000017", Alias: "molino.norte", TaxID: "30712345671",
		Entity: "Banco Ejemplo", CreationDate: wireCreated, ModificationDate: wireModified,
	}

	wireSettlement = func() *maxpay.Settlement {
		s := &maxpay.Settlement{
			ID: 801, CycleDate: wireDate("2026-05-15"), Status: maxpay.SettlementSettled, SettledAt: wireModified, Currency: "ARS", ItemsCount: 48,
			Summary: maxpay.SettlementSummary{
				CollectedAmount: wireAmount("4200000"), Difference: wireAmount("-50000"), NetAmount: wireAmount("4195350"),
				ByPaymentMethod: []maxpay.PaymentMethodTotal{{Method: "CVU", Amount: wireAmount("3800000"), Count: 40}},
				Fees:            []maxpay.Fee{{Type: "TAX_IIBB", Amount: wireAmount("12750"), Description: "Ingresos Brutos"}},
			},
			CreationDate: wireCreated,
		}
		s.Summary.ReceivablesSettled.Count, s.Summary.ReceivablesSettled.Amount = 47, wireAmount("4250000")
		s.Source.AccountID, s.Destination.CurrentAccountID, s.Destination.Type = 301, 501, maxpay.MainAccount
		return s
	}()

	wireRoute = func() *maxpay.RouteSettlement {
		r := &maxpay.RouteSettlement{
			ID: 851, RouteCode: "R 7/Ñ?", Date: wireDate("2026-05-15"), AssociateID: 201, AccountIDs: []int64{301, 302}, CreationDate: wireCreated,
		}
		r.Summary.ReceivablesCount, r.Summary.TotalAmount = 3, wireAmount("40000")
		r.Summary.ByReceivableType = []maxpay.TypeTotal{{Type: maxpay.CreditNote, Count: 1, Amount: wireAmount("-5000")}}
		return r
	}()
)
