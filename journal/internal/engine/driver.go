package engine

import (
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
)

// unpreparedQueryOptions returns the arguments with which db runs a query without
// preparing it. lib/pq needs none. pgx prepares every query, under a name that
// outlives the transaction, unless the first argument is a mode that says otherwise.
func unpreparedQueryOptions(ctx context.Context, db *sql.DB) ([]any, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()

	var options []any
	mode, found := pgxExecMode()
	if found && passesUnchanged(conn, mode) {
		options = []any{mode}
	}
	return options, checkUnprepared(ctx, conn, options)
}

// pgxExecMode returns pgx.QueryExecModeExec, if the program links pgx. Importing
// it would link pgx into every program, so its type is reached from the registered
// driver's. Should pgx move it, [checkUnprepared] refuses the pool.
func pgxExecMode() (mode any, found bool) {
	const queryExecModeExec = 4

	db, err := sql.Open("pgx/v5", "") // connects to nothing
	if err != nil {
		return nil, false
	}
	defer db.Close()

	// The path is stdlib.Driver.configs, a map of *pgx.ConnConfig, and then DefaultQueryExecMode.
	t := reflect.TypeOf(db.Driver())
	for _, name := range []string{"configs", "DefaultQueryExecMode"} {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Map {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct {
			return nil, false
		}
		field, found := t.FieldByName(name)
		if !found {
			return nil, false
		}
		t = field.Type
	}
	return reflect.ValueOf(queryExecModeExec).Convert(t).Interface(), true
}

// passesUnchanged reports whether the driver takes an argument as it is. pgx does,
// also inside a wrapper for tracing, where other drivers turn a mode into a number.
func passesUnchanged(conn *sql.Conn, argument any) bool {
	value := driver.NamedValue{Ordinal: 1, Value: argument}
	err := conn.Raw(func(driverConn any) error {
		checker, ok := driverConn.(driver.NamedValueChecker)
		if !ok {
			return driver.ErrSkip
		}
		return checker.CheckNamedValue(&value)
	})
	return err == nil && value.Value == argument
}

// checkUnprepared refuses a driver that still prepares queries. Behind a pooler it
// would fail at random, and a client cannot tell whether it is behind one.
func checkUnprepared(ctx context.Context, conn *sql.Conn, options []any) error {
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it changes nothing

	// The comment keeps the query out of any cache.
	query := `SELECT quote_ident(name) FROM pg_prepared_statements WHERE statement = current_query() -- ` + rand.Text()
	var name string
	err = tx.QueryRowContext(ctx, query, options...).Scan(&name)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("checking that the pool is for PostgreSQL, through pgx v5 or lib/pq: %w", err)
	}
	_, _ = tx.ExecContext(ctx, "DEALLOCATE "+name) // fails if the driver has done it
	return errors.New("the pool's driver prepares every query, which fails behind a connection pooler: " +
		"add default_query_exec_mode=exec to pgx's connection string, or use a pool of pgx v5 or lib/pq with no wrapper")
}
