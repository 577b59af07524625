package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/maxpaygo/maxpay-go/journal/sqljournal"
)

// lockWait is how long a call waits for another process to release the file.
const lockWait = 30 * time.Second

// SQLite's own wait for a lock cannot be cancelled and polls ever more slowly,
// so it is kept short and repeated by whileBusy. Without fullfsync, macOS does
// not flush the drive's cache.
const sqliteOptions = "mode=rw&_txlock=immediate&_pragma=busy_timeout(10)&_pragma=synchronous(FULL)&_pragma=fullfsync(ON)"

// Open opens the SQLite journal at path, and creates it, for its owner only, if
// it is missing. The directory must exist and be on a local disk. SQLite keeps
// two more files beside it, ending in -wal and -shm, which are part of the journal.
func Open(ctx context.Context, path string, opts ...Option) (*Journal, error) {
	j, err := openSQLite(ctx, path, opts)
	if err != nil {
		return nil, fmt.Errorf("journal: opening %q: %w", path, err)
	}
	return j, nil
}

func openSQLite(ctx context.Context, path string, opts []Option) (*Journal, error) {
	if path == "" {
		return nil, errors.New("the path is empty: give the name of a file")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if slices.Contains(opts, MustExist) {
		_, err = os.Stat(path)
	} else {
		err = createPrivate(path)
	}
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: sqliteOptions}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	conns := runtime.GOMAXPROCS(0) + 1 // one writes
	db.SetMaxOpenConns(conns)
	db.SetMaxIdleConns(conns)

	var writer *groupWriter
	err = whileBusy(ctx, func() error {
		writer, err = newGroupWriter(ctx, db)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	e := sqliteEngine{writer, db}
	j, err := sqljournal.OpenEngine(ctx, e, opts...)
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	// This changes the file, so it waits until the file is known to be a journal.
	err = whileBusy(ctx, func() error {
		_, err := writer.conn.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		return err
	})
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return j, nil
}

// Closing any descriptor of a file drops all the process's POSIX locks on it.
// So createPrivate never opens a file that exists, and creating keeps other
// goroutines from using a new one until it is closed.
var creating sync.Mutex

func createPrivate(path string) error {
	creating.Lock()
	defer creating.Unlock()
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return f.Close()
}

// whileBusy repeats try for as long as SQLite says that another connection has the lock.
func whileBusy(ctx context.Context, try func() error) error {
	start := time.Now()
	for ctx.Err() == nil {
		err := try()
		sqliteErr, ok := errors.AsType[*sqlite.Error](err)
		if !ok || sqliteErr.Code()&0xff != sqlite3.SQLITE_BUSY { // the low byte is the primary code
			return err
		}
		if time.Since(start) > lockWait {
			return fmt.Errorf("another process has held the file for %s: %w", lockWait, err)
		}
		time.Sleep(time.Millisecond)
	}
	return ctx.Err()
}
