// Package journal keeps a durable record of writes in SQLite or PostgreSQL, so
// that an operation is not repeated after a crash or once the server has
// forgotten its key.
//
// Use [Open] for the processes of one machine and [OpenPostgres] for replicas.
// This package links the drivers of both databases. A program that has its own
// PostgreSQL pool can use [sqljournal.Open], which links none.
//
// A journal holds keys, digests and replies, and no credential or request body.
package journal

import "github.com/maxpaygo/maxpay-go/journal/sqljournal"

// Journal is a journal on either database. See [sqljournal.Journal] for its methods.
type Journal = sqljournal.Journal

// Option changes how a journal is opened.
type Option = sqljournal.Option

// MustExist refuses a database that holds no journal, and leaves it alone. It is
// for tools, to which a mistyped name would otherwise show nothing in doubt.
const MustExist = sqljournal.MustExist

// ErrNotInDoubt is matched by the error for settling an entry that is missing
// or whose outcome is known.
var ErrNotInDoubt = sqljournal.ErrNotInDoubt
