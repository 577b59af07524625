package maxpay

// DocumentType is the kind of a client's tax id.
type DocumentType string

// The document types of a client.
const (
	CUIT DocumentType = "CUIT"
	CUIL DocumentType = "CUIL"
)
