package table

import "strings"

// Pesos is the ISO 4217 code of the Argentine peso.
const Pesos = "ARS"

// ISOCurrency returns the ISO 4217 code for a currency's usual names, and "" for other text.
func ISOCurrency(name string) string {
	name = strings.TrimSuffix(strings.ToUpper(name), ".")
	switch name {
	case "$", "ARS", "PES", "AR$", "ARS$", "$ARS", "$ ARS", "ARS $", "PESO", "PESOS", "PESO ARGENTINO", "PESOS ARGENTINOS", "ARGENTINE PESO":
		return Pesos
	case "USD", "DOL", "U$S", "US$", "U$D", "U$", "DOLAR", "DÓLAR", "DOLARES", "DÓLARES", "DÓLAR ESTADOUNIDENSE", "DOLAR ESTADOUNIDENSE", "US DOLLAR",
		"DÓLARES ESTADOUNIDENSES", "DOLARES ESTADOUNIDENSES", "DÓLAR USA", "DOLAR USA", "US DOLLARS", "DOLLAR", "DOLLARS", "DLS", "U$SD", "USD$":
		return "USD"
	case "EUR", "€", "EURO", "EUROS":
		return "EUR"
	case "BRL", "R$":
		return "BRL"
	case "GBP", "£":
		return "GBP"
	case "UYU", "CLP", "PYG", "MXN", "CNY", "JPY", "CHF":
		return name
	}
	return ""
}

// ForeignCurrencyIn finds a currency other than pesos in a header or a cell's format.
func ForeignCurrencyIn(s string) string {
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return strings.ContainsRune(` "[]()-_.,;:#0*`, r) }) {
		// In a format, "[$" opens a currency.
		if code := ISOCurrency(strings.TrimPrefix(word, "$")); code != "" && code != Pesos {
			return code
		}
	}
	return ""
}
