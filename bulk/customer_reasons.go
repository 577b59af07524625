package bulk

import (
	"fmt"
	"strings"

	maxpay "github.com/maxpaygo/maxpay-go"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/xslices"
)

// The reasons of a document that names its buyer by a customer code.
var (
	unknownCode = outcome.NewReason("unknown-customer-code", "no client has the code %.40q",
		"run `maxpay customers` on the customer list, and upload again; for a buyer with no CUIT, write 0 as the code",
		"ningún cliente tiene el código %.40q",
		"ejecute `maxpay customers` con el listado de clientes y repita la carga; si el comprador no tiene CUIT, escriba 0 como código")
	unclearCode = outcome.NewReason("unclear-customer-code", "the code %.40q may be the stored %.40q written another way, and the row's name does not settle it",
		"export the codes as text, with their leading zeros, or add the CUIT or the name that Max Pay has; for a new customer, run `maxpay customers`",
		"el código %.40q puede ser el %.40q escrito de otra forma, y el nombre de la fila no lo aclara",
		"exporte los códigos como texto, con sus ceros iniciales, o agregue el CUIT o el nombre que figura en Max Pay; si el cliente es nuevo, ejecute `maxpay customers`")
	shortCode = outcome.NewReason(unclearCode.Code, "the code %.40q may have lost its leading zeros, since it is that of %.80q and the row has another name", unclearCode.Fix,
		"el código %.40q puede haber perdido sus ceros iniciales, porque es de %.80q y la fila trae otro nombre", unclearCode.SpanishFix)
	sharedCode = outcome.NewReason("code-on-two-cuits", "the code %.40q is on CUIT %.20s and on CUIT %.20s", "correct the externalId of one of them in Max Pay",
		"el código %.40q figura en el CUIT %.20s y en el CUIT %.20s", "corrija el identificador externo de uno de los dos en Max Pay")
	nameOfAnother = outcome.NewReason("name-of-another", "the code %.40q is that of %.80q, and the row has the name of customer %.40q",
		"check that the file has the same codes as the customer list, or add a CUIT column",
		"el código %.40q es de %.80q, y la fila trae el nombre del cliente %.40q",
		"verifique que el archivo use los mismos códigos que el listado de clientes, o agregue la columna CUIT")
	codeOfOtherBranch = outcome.NewReason("code-of-other-branch", "the code %.40q is that of branch %.40q, not of %.40q", "correct the code or the branch",
		"el código %.40q es de la sucursal %.40q, no de la %.40q", "corrija el código o la sucursal")
	unreadClients = outcome.NewReason("list-incomplete", "the company's clients could not all be read", runAgain,
		"no se pudieron leer todos los clientes de la empresa", runAgainSpanish)
)

const (
	setCodeByHand        = "set the client's externalId in Max Pay, or keep a CUIT column in the sales file"
	setCodeByHandSpanish = "cargue el identificador externo del cliente en Max Pay, o mantenga la columna CUIT en el archivo de ventas"
)

// The reasons of a row of a customer list.
var (
	repeatedCustomer = outcome.NewReason("repeated", "the same customer as line %d", "",
		"es el mismo cliente de la línea %d", "")
	codeOnTwoLines = outcome.NewReason(sharedCode.Code, "line %d gives the same code to CUIT %s", "give each customer its own code",
		"la línea %d le da el mismo código al CUIT %s", "dé a cada cliente su propio código")
	twoCodes = outcome.NewReason("two-codes", "line %d gives the same CUIT the code %.40q",
		"keep one code or, if they are branches, tell them apart in a Sucursal del cliente column",
		"la línea %d le da al mismo CUIT el código %.40q",
		"deje un solo código o, si son sucursales, distíngalas en la columna Sucursal del cliente")
	codeTaken = outcome.NewReason(sharedCode.Code, "the code %.40q is on client %d, of CUIT %.20s", "correct the list, or that client's externalId in Max Pay",
		"el código %.40q figura en el cliente %d, de CUIT %.20s", "corrija el listado, o el identificador externo de ese cliente en Max Pay")
	otherStoredCode = outcome.NewReason("other-code", "client %d has the code %.40q, not %.40q", "a code is never replaced: correct the list, or the client's externalId in Max Pay",
		"el cliente %d tiene el código %.40q, no %.40q", "un código nunca se reemplaza: corrija el listado, o el identificador externo del cliente en Max Pay")
	twoClients = outcome.NewReason("stored-twice", "it was created twice at the same moment, as clients %d and %d",
		"disable the account of one in Max Pay, and give the customer the same document type, CUIT or CUIL, everywhere",
		"se creó dos veces al mismo tiempo, con los ids %d y %d",
		"deshabilite la cuenta de uno en Max Pay, y use siempre el mismo tipo de documento, CUIT o CUIL")
	codeRefused = outcome.NewReason("code-refused", "Max Pay refused to give client %d its code: %v", setCodeByHand,
		"Max Pay rechazó ponerle el código al cliente %d: %v", setCodeByHandSpanish)
	codeIgnored = outcome.NewReason("code-ignored", "Max Pay accepted the code of client %d, and did not store it", setCodeByHand,
		"Max Pay aceptó el código del cliente %d, pero no lo guardó", setCodeByHandSpanish)
	fieldsLost = outcome.NewReason("fields-lost", "when client %d was given its code, Max Pay did not keep %s", "restore those values in Max Pay",
		"al ponerle el código al cliente %d, Max Pay no conservó %s", "vuelva a cargar esos valores en Max Pay")
	uncheckedClient = outcome.NewReason("unconfirmed", "it was stored, but the list of clients has not confirmed it", runAgain,
		"se cargó, pero el listado de clientes no llegó a confirmarlo", runAgainSpanish)

	codeAdded = outcome.NewReason("code-added", "client %d was stored with no code", "",
		"el cliente %d ya existía, sin código", "")
	codeLostZeros = outcome.NewReason("code-spelling", "the code %.40q is stored as %.40q, which stays", "",
		"el código %.40q está registrado como %.40q, y así queda", "")
	badEmail = outcome.NewReason("bad-email", "%.80q is not an email address, so the client goes without one", "",
		"%.80q no es una dirección de correo, así que el cliente va sin ella", "")
)

func fieldsLostReason(clientID int64, lost []maxpay.Difference) *Reason {
	values := xslices.Map(lost, func(d maxpay.Difference) string { return fmt.Sprintf("%s %.80q", d.Field, d.Wanted) })
	return outcome.Fill(fieldsLost, clientID, strings.Join(values, ", "))
}

var customerAdvice = strings.NewReplacer(
	"run the upload again", "run it again", "upload again", "run it again",
	severalAccounts.Fix, "add a Sucursal del cliente column or, if they are not branches, disable all but one in Max Pay",
	severalAccounts.SpanishFix, "agregue la columna Sucursal del cliente o, si no son sucursales, deje una sola habilitada en Max Pay",
)

// forCustomers rewords the advice of a reason that an upload gives too.
func forCustomers(reason *Reason) *Reason {
	if reason == nil || reason.Fix == "" {
		return reason
	}
	reworded := *reason
	reworded.Fix, reworded.SpanishFix = customerAdvice.Replace(reason.Fix), customerAdvice.Replace(reason.SpanishFix)
	return &reworded
}
