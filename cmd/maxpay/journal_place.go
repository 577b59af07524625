package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/maxpaygo/maxpay-go/journal"
)

const journalFlagHelp = "the SQLite journal (default PostgreSQL at " + envJournalDSN + ", else the settings file's, else your own)"

// journalPlace is where a journal is: in PostgreSQL if it has a dsn, or else in a SQLite file.
type journalPlace struct {
	dsn, path string
	// isDefault says that nobody named the file, so its folder is this program's to make.
	isDefault bool
}

// journalFlag stores a journal's path. It never fails, since cobra would echo a value that may hold a password.
func journalFlag(path **string) parsedFlag {
	return parsedFlag{"path", func(text string) error {
		*path = &text
		return nil
	}}
}

func addJournalFlag(cmd *cobra.Command, path **string) {
	cmd.PersistentFlags().Var(journalFlag(path), "journal", journalFlagHelp)
}

// findJournal gives every command the same journal, whatever the working directory. flag is nil if it was not given.
func (a *app) findJournal(flag *string) (journalPlace, error) {
	if flag != nil {
		return journalFile(*flag)
	}
	if dsn := a.variable(envJournalDSN); dsn != "" {
		return journalPlace{dsn: dsn}, nil
	}
	file, err := a.settings()
	if err != nil {
		return journalPlace{}, err
	}
	if file.journal != "" {
		return journalFile(file.journal)
	}
	folder, found := stateFolder(a.env)
	if !found {
		return journalPlace{}, errors.New("this user has no home folder to keep a journal in: name a SQLite one with --journal, or a PostgreSQL one with " + envJournalDSN)
	}
	return journalPlace{path: filepath.Join(folder, "journal.db"), isDefault: true}, nil
}

func journalFile(path string) (journalPlace, error) {
	if path == "" {
		return journalPlace{}, errors.New("the journal's path is empty")
	}
	_, err := os.Stat(path)
	if err != nil && (strings.Contains(path, "://") || strings.Contains(path, "=")) {
		return journalPlace{}, errors.New("the journal's path names no file: a connection string goes in " + envJournalDSN)
	}
	return journalPlace{path: path}, nil
}

// open creates the journal if it is missing.
func (p journalPlace) open(ctx context.Context) (*journal.Journal, error) {
	if p.dsn != "" {
		return journal.OpenPostgres(ctx, p.dsn)
	}
	if p.isDefault {
		if err := os.MkdirAll(filepath.Dir(p.path), 0o700); err != nil {
			return nil, fmt.Errorf("making the journal's folder: %w", err)
		}
	}
	return journal.Open(ctx, p.path)
}

// openExisting is for looking at a journal: a new one would show nothing in doubt.
func (p journalPlace) openExisting(ctx context.Context) (*journal.Journal, error) {
	if p.dsn != "" {
		return journal.OpenPostgres(ctx, p.dsn, journal.MustExist)
	}
	switch info, err := os.Stat(p.path); {
	case p.isDefault && errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("this user has no journal yet at %s: name another with --journal or %s", p.path, envJournalDSN)
	case err != nil:
		return nil, fmt.Errorf("the journal %q: %w", p.path, withoutPath(err))
	case !info.Mode().IsRegular() || info.Size() == 0:
		return nil, fmt.Errorf("%q is not a journal", p.path)
	}
	return journal.Open(ctx, p.path, journal.MustExist)
}
