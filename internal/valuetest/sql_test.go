package valuetest

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	maxpay "github.com/maxpaygo/maxpay-go"
)

// database runs a statement on one connection, and scans its one row into the given values.
type database func(query string, args []any, into ...any) error

func (db database) exec(t *testing.T, statement string) {
	t.Helper()
	require.ErrorIs(t, db(statement, nil), sql.ErrNoRows)
}

func throughSQL(t *testing.T, db *sql.DB) database {
	db.SetMaxOpenConns(1) // temporary tables belong to a connection
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return func(query string, args []any, into ...any) error {
		return db.QueryRowContext(t.Context(), query, args...).Scan(into...)
	}
}

func throughPgx(t *testing.T, config *pgx.ConnConfig) database {
	conn, err := pgx.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return func(query string, args []any, into ...any) error {
		return conn.QueryRow(t.Context(), query, args...).Scan(into...)
	}
}

func openSQLite(t *testing.T) database {
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "erp.db"))
	require.NoError(t, err)
	return throughSQL(t, db)
}

// onPostgres runs test with pgx and with database/sql, in the binary protocol and in the two that send text.
func onPostgres(t *testing.T, test func(*testing.T, database)) {
	url := os.Getenv("MAXPAY_TEST_POSTGRES")
	if url == "" {
		t.Skip("set MAXPAY_TEST_POSTGRES to test on PostgreSQL")
	}
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		config, err := pgx.ParseConfig(url)
		require.NoError(t, err)
		config.DefaultQueryExecMode = mode
		t.Run("pgx, "+mode.String(), func(t *testing.T) { test(t, throughPgx(t, config)) })
		t.Run("sql, "+mode.String(), func(t *testing.T) { test(t, throughSQL(t, stdlib.OpenDB(*config))) })
	}
}

func assertColumnsKeepValues(t *testing.T, db database, amountType, dateType string) {
	t.Helper()
	db.exec(t, "CREATE TEMPORARY TABLE invoices (total "+amountType+" NOT NULL, due "+dateType+")")
	defer db.exec(t, "DROP TABLE invoices")
	for _, want := range invoices {
		var isNull bool
		require.NoError(t, db("INSERT INTO invoices VALUES ($1, $2) RETURNING due IS NULL", []any{want.Total, want.Due}, &isNull))
		assert.Equal(t, want.Due.IsZero(), isNull)

		got := invoice{amount("1.00"), date("2020-01-01")}
		require.NoError(t, db("SELECT total, due FROM invoices WHERE total = $1", []any{want.Total}, &got.Total, &got.Due))
		assert.Equal(t, want, got)
	}
}

func TestPostgresKeepsValuesInAnyTimeZone(t *testing.T) {
	onPostgres(t, func(t *testing.T, db database) {
		for _, zone := range []string{"UTC", "America/Argentina/Buenos_Aires", "Pacific/Kiritimati"} {
			db.exec(t, "SET TIME ZONE '"+zone+"'")
			assertColumnsKeepValues(t, db, "numeric(18,2)", "date")
		}
	})
}

func TestPostgresKeepsValuesInOtherColumns(t *testing.T) {
	for _, columns := range [][2]string{{"numeric", "date"}, {"numeric(20,4)", "date"}, {"text", "text"}, {"char(24)", "char(12)"}} {
		onPostgres(t, func(t *testing.T, db database) { assertColumnsKeepValues(t, db, columns[0], columns[1]) })
	}
}

func TestSQLiteKeepsValues(t *testing.T) {
	assertColumnsKeepValues(t, openSQLite(t), "TEXT", "TEXT")
	assertColumnsKeepValues(t, openSQLite(t), "TEXT", "DATE")
}

func assertAmountsRefused(t *testing.T, db database, causes map[string]string) {
	t.Helper()
	for expression, cause := range causes {
		got := amount("1.00")
		assert.ErrorContains(t, db("SELECT "+expression, nil, &got), cause, expression)
		assert.Equal(t, amount("1.00"), got, expression)
	}
}

func TestPostgresValuesThatAreNoExactAmountAreRefused(t *testing.T) {
	onPostgres(t, func(t *testing.T, db database) {
		assertAmountsRefused(t, db, map[string]string{
			"NULL::numeric":     "NULL is not an amount",
			"4500::bigint":      "pesos or centavos",
			"4500::integer":     "pesos or centavos",
			"8.4::float8":       "not an exact amount",
			"20000000.01::real": "not an exact amount",
			"0.125::numeric":    "more than two decimals",
			"45::numeric(9,3)":  "round a numeric column",
			"'45.000'::text":    "a point for its thousands",
			"'NaN'::numeric":    "not a decimal number",
			"1e16::numeric":     "out of range",
		})
	})
}

func TestAnAmountIsNotWrittenToAnIntegerColumnOfPostgres(t *testing.T) {
	onPostgres(t, func(t *testing.T, db database) {
		db.exec(t, "CREATE TEMPORARY TABLE invoices (cents bigint)")
		for _, total := range []maxpay.Amount{amount("45000.00"), amount("8.40")} {
			assert.Error(t, db("INSERT INTO invoices VALUES ($1) RETURNING cents", []any{total}, new(int64)))
		}
	})
}

// SQLite turns the text in a NUMERIC column into an integer or a float.
func TestSQLiteNumbersAreRefused(t *testing.T) {
	assertAmountsRefused(t, openSQLite(t), map[string]string{
		"NULL":                        "NULL is not an amount",
		"CAST('45000.00' AS NUMERIC)": "pesos or centavos",
		"CAST('8.40' AS NUMERIC)":     "TEXT column in SQLite",
	})
}

func TestAnAmountThatMayBeNull(t *testing.T) {
	onPostgres(t, func(t *testing.T, db database) {
		for _, want := range []*maxpay.Amount{nil, new(amount("8.40"))} {
			var got *maxpay.Amount
			require.NoError(t, db("SELECT $1::numeric", []any{want}, &got))
			assert.Equal(t, want, got)
		}
		for _, want := range []sql.Null[maxpay.Amount]{{}, {V: amount("8.40"), Valid: true}} {
			var got sql.Null[maxpay.Amount]
			require.NoError(t, db("SELECT $1::numeric", []any{want}, &got))
			assert.Equal(t, want, got)
		}
	})
}

func TestPostgresValuesThatAreNoDayAreRefused(t *testing.T) {
	onPostgres(t, func(t *testing.T, db database) {
		for expression, cause := range map[string]string{
			"'2026-05-30 22:10-03'::timestamptz": "depends on the time zone",
			"'2026-05-30 22:10'::timestamp":      "depends on the time zone",
			"'infinity'::date":                   "not a day of the calendar",
			"'10000-01-01'::date":                "not a day of the calendar",
			"20260530":                           "is not a date",
		} {
			assert.ErrorContains(t, db("SELECT "+expression, nil, new(maxpay.Date)), cause, expression)
		}
		var got maxpay.Date
		require.NoError(t, db("SELECT ('2026-05-30 22:10-03'::timestamptz AT TIME ZONE 'America/Argentina/Buenos_Aires')::date", nil, &got))
		assert.Equal(t, date("2026-05-30"), got)
	})
}

// The server reads the date in the session's zone, and the driver gives it back in the program's.
func TestADateInATimestampColumnNeverComesBackAsAnotherDay(t *testing.T) {
	onPostgres(t, func(t *testing.T, db database) {
		want := date("2026-05-30")
		zones := []string{"UTC", "America/Argentina/Buenos_Aires", "Asia/Tokyo"}
		for _, sessionZone := range zones {
			db.exec(t, "SET TIME ZONE '"+sessionZone+"'")
			var stored time.Time
			require.NoError(t, db("SELECT $1::timestamptz", []any{want}, &stored))
			for _, programZone := range zones {
				location, err := time.LoadLocation(programZone)
				require.NoError(t, err)
				var got maxpay.Date
				err = got.Scan(stored.In(location))
				if programZone != sessionZone {
					assert.ErrorContains(t, err, "depends on the time zone")
					continue
				}
				require.NoError(t, err)
				assert.Equal(t, want, got)
			}
		}
	})
}
