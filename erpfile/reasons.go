package erpfile

import (
	"fmt"
	"strings"

	"github.com/maxpaygo/maxpay-go/internal/docnum"
	"github.com/maxpaygo/maxpay-go/internal/option"
	"github.com/maxpaygo/maxpay-go/internal/outcome"
	"github.com/maxpaygo/maxpay-go/internal/table"
)

// finding is something wrong with one cell. Its texts follow the place and value.
type finding struct {
	*outcome.Reason
	field         *table.Field
	column, value string
}

// rejection names the row's flaw or else every finding, under the code of the first. It is nil for a good row.
func (r *rowReader) rejection() *outcome.Reason {
	if r.Flaw != nil {
		return atLine(*problems[r.Flaw], r.Line)
	}
	if len(r.findings) == 0 {
		return nil
	}
	reason := &outcome.Reason{Code: r.findings[0].Code}
	english, spanish := fmt.Sprintf("line %d, ", r.Line), fmt.Sprintf("línea %d, ", r.Line)
	for _, f := range r.findings {
		column, value := table.Quote(f.column), table.Quote(f.value)+" "
		if f.value == "" {
			value = ""
		}
		reason.Text += english + "column " + column + ": " + value + f.Text
		reason.SpanishText += spanish + "columna " + column + ": " + value + f.SpanishText
		english, spanish = "; ", "; "
		if reason.Fix == "" {
			reason.Fix, reason.SpanishFix = f.Fix, f.SpanishFix
		} else if !strings.Contains(reason.Fix, f.Fix) {
			reason.Fix, reason.SpanishFix = reason.Fix+"; "+f.Fix, reason.SpanishFix+"; "+f.SpanishFix
		}
	}
	return reason
}

func atLine(p outcome.Reason, line int) *outcome.Reason {
	p.Text, p.SpanishText = fmt.Sprintf("line %d %s", line, p.Text), fmt.Sprintf("la línea %d %s", line, p.SpanishText)
	return &p
}

func inColumn(p outcome.Reason, column, value string) *outcome.Reason {
	p.Text = fmt.Sprintf("column %s: %s %s", table.Quote(column), table.Quote(value), p.Text)
	p.SpanishText = fmt.Sprintf("columna %s: %s %s", table.Quote(column), table.Quote(value), p.SpanishText)
	return &p
}

// The reasons to skip a row. Rows share them.
var (
	buyerWithoutCUIT = &outcome.Reason{Code: "buyer-dni",
		Text:        "the buyer has a DNI or another personal document, and Max Pay needs a CUIT or CUIL",
		SpanishText: "el comprador tiene DNI u otro documento personal, y Max Pay exige CUIT o CUIL"}
	receipt = &outcome.Reason{Code: "receipt",
		Text:        "a receipt is not a debt to collect",
		SpanishText: "un recibo no es una deuda a cobrar"}
	annulled = &outcome.Reason{Code: "annulled",
		Text:        "the document is annulled",
		SpanishText: "el comprobante está anulado"}
	draft = &outcome.Reason{Code: "draft",
		Text:        "the document is a draft",
		SpanishText: "el comprobante es un borrador"}
	paid = &outcome.Reason{Code: "paid",
		Text:        "the document is paid",
		SpanishText: "el comprobante está pagado"}
	genericBuyer = &outcome.Reason{Code: "generic-cuit",
		Text:        "the CUIT is one of ARCA's generic ones, which name no buyer",
		SpanishText: "el CUIT es uno de los genéricos de ARCA, que no identifican al comprador"}
)

func settledType(t docnum.OtherType) *outcome.Reason {
	return &outcome.Reason{Code: "no-debt",
		Text:        fmt.Sprintf("the type %s leaves no debt to collect", t.Name),
		SpanishText: fmt.Sprintf("el tipo %s no deja una deuda a cobrar", t.Name)}
}

func partOf(line int) *outcome.Reason {
	return &outcome.Reason{Code: "vat-rate-row",
		Text:        fmt.Sprintf("another VAT rate of the document on line %d, which has the whole amount", line),
		SpanishText: fmt.Sprintf("es otra alícuota del comprobante de la línea %d, que lleva el importe completo", line)}
}

func notToCollect(t docnum.OtherType) *outcome.Reason {
	return outcome.NewReason("not-a-sale",
		"is ARCA's "+t.Name+", which is not a sale to collect", "if the buyer does owe it, give it a legalNumber and the type INVOICE, DEBT or CREDIT_NOTE",
		"es "+t.Name+" en ARCA, que no es una venta a cobrar", "si el comprador lo debe, indique un legalNumber y el tipo INVOICE, DEBT o CREDIT_NOTE")
}

func partlyPaidIn(f *table.Field) *outcome.Reason {
	return outcome.NewReason("partly-paid",
		"shows that the document is paid in part",
		"to upload its total, pass "+setColumn(f, "")+"; to upload what is owed, name that column with "+setColumn(fieldAmount, "HEADER"),
		"muestra que el comprobante está pagado en parte",
		"para cargar su total, use "+setColumn(f, "")+"; para cargar el saldo, indique esa columna con "+setColumn(fieldAmount, "ENCABEZADO"))
}

func paidAndOwed(f *table.Field) *outcome.Reason {
	return outcome.NewReason("paid-and-owed",
		"shows that something is owed, and another column that the document is paid",
		"correct one of them or, if this column means something else, pass "+setColumn(f, ""),
		"muestra que se debe algo, y otra columna, que el comprobante está pagado",
		"corrija una de las dos o, si esta columna significa otra cosa, use "+setColumn(f, ""))
}

func unknownStatus(f *table.Field) *outcome.Reason {
	return outcome.NewReason("unclear-status",
		"is not a status known to mean that the document is owed",
		"write Pendiente to upload the row, or Anulado or Pagado to skip it; to upload rows whatever that column says, pass "+setColumn(f, ""),
		"no es un estado que indique que el comprobante se debe",
		"escriba Pendiente para cargar la fila, o Anulado o Pagado para omitirla; para cargar las filas sin mirar esa columna, use "+setColumn(f, ""))
}

var partlyPaid = map[*table.Field]*outcome.Reason{fieldBalance: partlyPaidIn(fieldBalance), fieldPaid: partlyPaidIn(fieldPaid)}

func setColumn(f *table.Field, header string) string {
	return option.Columns.Key(f.Name).Set(header)
}

var (
	noStatusColumns    = setColumn(fieldStatus, "") + " " + setColumn(fieldAnnulled, "") + " " + setColumn(fieldDraft, "") + " " + setColumn(fieldPaymentStatus, "")
	writeCUIT          = "write the buyer's CUIT on every row or, if another column has it, pass " + setColumn(fieldTaxID, "HEADER")
	spanishWriteCUIT   = "escriba el CUIT del comprador en cada fila o, si está en otra columna, use " + setColumn(fieldTaxID, "ENCABEZADO")
	exportAgain        = "export the file again and do not save it from Excel, or format the column as text first"
	spanishExportAgain = "exporte el archivo de nuevo y no lo guarde desde Excel, o dé antes formato de texto a la columna"
)

var (
	mangledAuthCode = outcome.NewReason("mangled-cae",
		"has lost the CAE's digits, so the document goes without it", exportAgain,
		"perdió los dígitos del CAE, así que el comprobante va sin él", spanishExportAgain)
	lostDigits = outcome.NewReason("scientific-notation",
		"has lost digits to a spreadsheet's scientific notation", exportAgain,
		"perdió dígitos por la notación científica de una planilla", spanishExportAgain)
	noValue = outcome.NewReason("no-value",
		"is a formula's error, a formula never calculated or a list", "put one plain value in the cell",
		"es un error de fórmula, una fórmula sin calcular o una lista", "escriba un único valor en la celda")

	noAmount = outcome.NewReason("no-amount",
		"the amount is missing", "write the document's total",
		"falta el importe", "escriba el total del comprobante")
	badAmount = outcome.NewReason("bad-amount",
		"is not an amount", "write the total in figures, with at most 16 digits before the centavos",
		"no es un importe", "escriba el total en cifras, con hasta 16 dígitos antes de los centavos")
	otherDecimalMark = outcome.NewReason("bad-amount",
		"does not have the file's decimal mark", "write every amount with the same mark, or check "+string(option.Decimal),
		"no tiene el separador decimal del archivo", "escriba todos los importes con el mismo separador, o revise "+string(option.Decimal))
	ambiguousAmount = outcome.NewReason("bad-amount",
		"could have thousands or decimals, since the file uses both marks", "write it with two decimals, or pass "+string(option.Decimal),
		"puede tener miles o decimales, porque el archivo usa ambos separadores", "escríbalo con dos decimales, o use "+string(option.Decimal))
	fractionOfCent = outcome.NewReason("fraction-of-centavo",
		"has fractions of a centavo", "write the total as it was invoiced, with two decimals",
		"tiene fracciones de centavo", "escriba el total tal como se facturó, con dos decimales")
	amountMayLackTax = outcome.NewReason("amount-may-lack-tax",
		"is a tax that the amount may not include", "name the total with "+setColumn(fieldAmount, "HEADER"),
		"es un impuesto que el importe quizá no incluya", "indique el total con "+setColumn(fieldAmount, "ENCABEZADO"))
	unclearRates = outcome.NewReason("vat-rates",
		"is one of a document's rows for each VAT rate, which differ or do not show its total", "give the document one row, with its total",
		"es una de las filas por alícuota de un comprobante, que difieren o no muestran su total", "deje el comprobante en una sola fila, con su total")
	partlyPaidRates = outcome.NewReason("partly-paid",
		"starts a document with a row for each VAT rate, of which a part is paid", "give the document one row, with the amount to collect",
		"inicia un comprobante con una fila por alícuota, que tiene una parte pagada", "deje el comprobante en una sola fila, con el importe a cobrar")

	foreignCurrency = outcome.NewReason("foreign-currency",
		"is not in pesos, and Max Pay holds only pesos", "to upload it in pesos at its own rate, pass "+string(option.ConvertCurrency),
		"no está en pesos, y Max Pay solo admite pesos", "para cargarlo en pesos a su propio tipo de cambio, use "+string(option.ConvertCurrency))
	unknownCurrency = outcome.NewReason("foreign-currency",
		"is not a known currency", "write a code such as ARS or USD",
		"no es una moneda conocida", "escriba un código como ARS o USD")
	alreadyInPesos = outcome.NewReason("foreign-currency",
		"is another currency, though the amount's header says pesos", "if the amounts are in pesos, pass "+setColumn(fieldCurrency, ""),
		"es otra moneda, aunque el encabezado del importe dice pesos", "si los importes están en pesos, use "+setColumn(fieldCurrency, ""))
	mayBeInPesos = outcome.NewReason("foreign-currency",
		"is the original currency, so the amount may be in pesos already",
		"if the amounts are in pesos, pass "+setColumn(fieldCurrency, "")+", and if not, "+setColumn(fieldCurrency, "HEADER"),
		"es la moneda original, así que el importe puede estar ya en pesos",
		"si los importes están en pesos, use "+setColumn(fieldCurrency, "")+", y si no, "+setColumn(fieldCurrency, "ENCABEZADO"))
	currencyLeftOut = outcome.NewReason("foreign-currency",
		"is not the rate of pesos, and no column gives the currency",
		"export the file again with its column Moneda or, if the amounts are in pesos, pass "+setColumn(fieldCurrency, ""),
		"no es el tipo de cambio del peso, y ninguna columna indica la moneda",
		"exporte el archivo de nuevo con su columna Moneda o, si los importes están en pesos, use "+setColumn(fieldCurrency, ""))
	badExchangeRate = outcome.NewReason("bad-exchange-rate",
		"gives no rate to convert by", "write the pesos for one unit or, if another column has them, pass "+setColumn(fieldExchangeRate, "HEADER"),
		"no da un tipo de cambio para convertir", "escriba los pesos por unidad o, si están en otra columna, use "+setColumn(fieldExchangeRate, "ENCABEZADO"))
	tooLargeInPesos = outcome.NewReason("bad-amount",
		"has an amount that is too large in pesos", "check the amount and its rate",
		"tiene un importe demasiado grande en pesos", "revise el importe y su tipo de cambio")

	badDate = outcome.NewReason("bad-date",
		"is not a valid date", "write a day of the calendar, as in 2026-05-31",
		"no es una fecha válida", "escriba un día del calendario, como 2026-05-31")
	dayCount = outcome.NewReason("bad-date",
		"is a spreadsheet's count of days, which may start in 1900 or 1904", "format the column as dates before saving, or give the .xlsx",
		"es un número de días de una planilla, que puede empezar en 1900 o en 1904", "dé formato de fecha a la columna antes de guardar, o use el .xlsx")

	badCheckDigit = outcome.NewReason("bad-check-digit",
		"has a wrong check digit", "correct the buyer's CUIT",
		"tiene mal el dígito verificador", "corrija el CUIT del comprador")
	badCUITPrefix = outcome.NewReason("bad-tax-id",
		"does not start as a CUIT does, with 20, 23, 24, 27, 30, 33 or 34", "correct the buyer's CUIT",
		"no empieza como un CUIT, con 20, 23, 24, 27, 30, 33 o 34", "corrija el CUIT del comprador")
	buyerElsewhere = outcome.NewReason("buyer-left-out",
		"is a CUIT, and the column that was read for the buyer has none", "name the buyer's column with "+setColumn(fieldTaxID, "HEADER"),
		"es un CUIT, y la columna leída para el comprador no lo tiene", "indique la columna del comprador con "+setColumn(fieldTaxID, "ENCABEZADO"))
	cuitRequired = outcome.NewReason("buyer-left-out",
		"is not a CUIT, and a class A, M or FCE document always has one", writeCUIT,
		"no es un CUIT, y un comprobante A, M o FCE siempre lo tiene", spanishWriteCUIT)
	buyerLeftOut = outcome.NewReason("buyer-left-out",
		"is empty, though the name suggests a buyer with a CUIT", writeCUIT+"; for a buyer with none, write 0",
		"está vacía, aunque el nombre sugiere un comprador con CUIT", spanishWriteCUIT+"; si el comprador no tiene, escriba 0")
	unknownDocumentType = outcome.NewReason("unknown-document-type",
		"is not a known kind of buyer's document", "use CUIT (80), CUIL (86), DNI (96) or 99 for none",
		"no es un tipo de documento conocido", "use CUIT (80), CUIL (86), DNI (96) o 99 si no tiene")
	badAccount = outcome.NewReason("bad-account",
		"is not an account's id", "write the number that Max Pay gave the account, or leave it empty",
		"no es el id de una cuenta", "escriba el número que Max Pay le dio a la cuenta, o déjelo vacío")

	unclearStatus = outcome.NewReason("unclear-status",
		"may mean that the document is paid or that it is annulled",
		"write Anulado or Pagado to skip the row, or empty the cell to upload it; to upload every row whatever its status, pass "+noStatusColumns,
		"puede significar que el comprobante está pagado o que está anulado",
		"escriba Anulado o Pagado para omitir la fila, o vacíe la celda para cargarla; para cargar todas sin mirar el estado, use "+noStatusColumns)
	unclearAnnulment = outcome.NewReason("unclear-status",
		"does not say plainly whether the document is annulled", "write Anulado to skip the row, or empty the cell to upload it",
		"no dice con claridad si el comprobante está anulado", "escriba Anulado para omitir la fila, o vacíe la celda para cargarla")
	annulledElsewhere = outcome.NewReason("unclear-status",
		"says annulled, in a column that gives no status", "write Anulado in a column Estado to skip the row, or empty the cell to upload it",
		"dice anulado, en una columna que no es de estado", "escriba Anulado en una columna Estado para omitir la fila, o vacíe la celda para cargarla")
	unclearPayment = outcome.NewReason("unclear-status",
		"may mean that the document is paid", "write Pagado to skip the row, or empty the cell to upload it",
		"puede significar que el comprobante está pagado", "escriba Pagado para omitir la fila, o vacíe la celda para cargarla")
	notValid = outcome.NewReason("unclear-status",
		"suggests that the document is not valid", "remove the row or, if the document is owed, empty the cell",
		"sugiere que el comprobante no es válido", "quite la fila o, si el comprobante se debe, vacíe la celda")
	notAuthorised = outcome.NewReason("unclear-status",
		"says that ARCA refused the document", "remove the row or, if it was authorised later, write A",
		"dice que ARCA rechazó el comprobante", "quite la fila o, si fue autorizado después, escriba A")
	badBalance = outcome.NewReason("bad-amount",
		"is not an amount", "write what is owed in figures, or pass "+setColumn(fieldBalance, ""),
		"no es un importe", "escriba el saldo en cifras, o use "+setColumn(fieldBalance, ""))
	paidInPart = outcome.NewReason("partly-paid",
		"says that part is paid, and the document goes with its whole total", "",
		"dice que hay una parte pagada, y el comprobante va con su total completo", "")

	nameAgainstCode = outcome.NewReason("type-conflict",
		"has a name that is not that of its code in ARCA", "write ARCA's code or a name such as Factura A, or remove the row if it is no sale",
		"tiene un nombre que no es el de su código en ARCA", "escriba el código de ARCA o un nombre como Factura A, o quite la fila si no es una venta")
	noteElsewhere = outcome.NewReason("type-conflict",
		"names a credit or debit note, in a column that gives no type", "add a column Tipo or, if the row is an invoice, pass "+setColumn(fieldType, ""),
		"nombra una nota de crédito o de débito, en una columna que no es de tipo", "agregue una columna Tipo o, si la fila es una factura, use "+setColumn(fieldType, ""))
	noType = outcome.NewReason("no-type",
		"does not say whether this is an invoice or a note", "write a type such as Factura A, NC or ND or, for a column of letters, pass "+setColumn(fieldLetter, "HEADER"),
		"no dice si es una factura o una nota", "escriba un tipo como Factura A, NC o ND o, si la columna es de letras, use "+setColumn(fieldLetter, "ENCABEZADO"))
	noLetter = outcome.NewReason("no-letter",
		"needs its letter", "add A, B or C to the type",
		"necesita su letra", "agregue A, B o C al tipo")
	typeConflict = outcome.NewReason("type-conflict",
		"contradicts the type or letter in another column", "make the type, letter and number agree",
		"contradice el tipo o la letra de otra columna", "haga coincidir el tipo, la letra y el número")
	badNumber = outcome.NewReason("bad-number",
		"is not a document's number", "write it as 0004-00000011, or send the column as it is with "+setColumn(fieldLegalNumber, "HEADER"),
		"no es un número de comprobante", "escríbalo como 0004-00000011, o envíe la columna tal cual con "+setColumn(fieldLegalNumber, "ENCABEZADO"))
	noPointOfSale = outcome.NewReason("no-point-of-sale",
		"has no point of sale", "write it as 0004-00000011, or name the column that has it with "+setColumn(fieldPointOfSale, "HEADER"),
		"no tiene punto de venta", "escríbalo como 0004-00000011, o indique la columna que lo tiene con "+setColumn(fieldPointOfSale, "ENCABEZADO"))
	badPointOfSale = outcome.NewReason("bad-point-of-sale",
		"is not a point of sale", "write a number of up to 5 digits",
		"no es un punto de venta", "escriba un número de hasta 5 dígitos")
	pointOfSaleConflict = outcome.NewReason("bad-point-of-sale",
		"is not the point of sale in the document's number", "correct one of the two",
		"no es el punto de venta del número del comprobante", "corrija uno de los dos")
	numberRange = outcome.NewReason("number-range",
		"differs from the first number, so the row sums up several documents", "give each document its own row",
		"difiere del número inicial, así que la fila resume varios comprobantes", "ponga cada comprobante en su propia fila")
)

const (
	quoteCells        = "put a cell that has the separator or quotes between quotes, and double the quotes inside it"
	spanishQuoteCells = "encierre entre comillas la celda que tenga el separador o comillas, y duplique las comillas internas"
)

// problems has the words for what package table finds wrong with a cell or a line.
var problems = map[error]*outcome.Reason{
	table.ErrNoAmount: noAmount, table.ErrBadAmount: badAmount, table.ErrOtherMark: otherDecimalMark,
	table.ErrAmbiguousAmount: ambiguousAmount, table.ErrFractionOfCent: fractionOfCent, table.ErrLostDigits: lostDigits,
	table.ErrBadDate: badDate, table.ErrDayCount: dayCount, table.ErrBadCUIT: outcome.BadTaxID, table.ErrCheckDigit: badCheckDigit,
	table.ErrCUITPrefix: badCUITPrefix,

	table.ErrLineWidth: outcome.NewReason("malformed-line",
		"is not as wide as the layout's lines, so its columns may have moved", "export the file again, and do not edit it",
		"no tiene el ancho de las líneas del formato, y sus columnas pueden haberse corrido", "exporte el archivo de nuevo, y no lo edite"),
	table.ErrStrayQuotes: outcome.NewReason("malformed-line",
		"has quotes that leave unclear where its cells end", quoteCells,
		"tiene comillas que no dejan claro dónde termina cada celda", spanishQuoteCells),
	table.ErrExtraCells: outcome.NewReason("malformed-line",
		"has more cells than the header", quoteCells,
		"tiene más celdas que el encabezado", spanishQuoteCells),
	table.ErrCutShort: outcome.NewReason("malformed-line",
		"ends the file before its last cell", "export or copy the file again, since it seems cut short",
		"termina el archivo antes de su última celda", "exporte o copie el archivo de nuevo, porque parece cortado"),
	table.ErrNotAnObject: outcome.NewReason("malformed-line",
		"is not one valid JSON object", "write each document as an object",
		"no es un único objeto JSON válido", "escriba cada comprobante como un objeto"),
	table.ErrRepeatedKey: outcome.NewReason("malformed-line",
		"has the same key twice", "keep one of the two",
		"tiene la misma clave dos veces", "deje una de las dos"),
}
