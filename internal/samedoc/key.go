package samedoc

// Key files a stored record in an index, so that a search compares a few records and not all.
// Unless they are [Different], a record has one of its [StoredKeys] among the document's [SearchKeys].
type Key struct {
	// name is a legal number, or the one that an external id would give.
	name string
	// pointOfSale and serial are what every spelling of a fiscal number shares.
	pointOfSale uint32
	serial      uint64
	// accountID and cents tell apart the records that have no name.
	accountID, cents int64
}

// StoredKeys returns the keys to file a record under.
func StoredKeys(stored Document) []Key {
	if stored.IsUnnamed() {
		return []Key{{accountID: stored.AccountID, cents: stored.Cents}}
	}
	return nameKeys(stored)
}

// SearchKeys returns the keys under which a document's record may be filed.
func SearchKeys(wanted Document) []Key {
	return append(nameKeys(wanted), Key{accountID: wanted.AccountID, cents: wanted.Cents})
}

func nameKeys(d Document) []Key {
	keys := make([]Key, 0, 4)
	if d.LegalNumber != "" {
		keys = append(keys, Key{name: d.LegalNumber})
	}
	derived := NumberFromID(d.Type, d.ExternalID)
	if d.ExternalID != "" && (derived != d.LegalNumber || derived == "") {
		keys = append(keys, Key{name: derived})
	}
	number, isFiscal := ReadNumber(d.number(), d.Type)
	if isFiscal {
		keys = append(keys, Key{pointOfSale: number.PointOfSale, serial: number.Serial})
	}
	return keys
}
