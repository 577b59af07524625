package erpfile

// Field is something that a column can feed, named as in --column: "amount",
// "taxId" and so on. [Fields] lists them.
type Field string

// Fields returns every field that [Options.Columns] accepts.
func Fields() []Field { return nil }
