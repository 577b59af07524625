package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const keySecretFile = "client-secret-file"

// settingsFile is what the user chose once. With no file, all but the path is empty.
type settingsFile struct {
	// path is where the file is, or where it was looked for.
	path  string
	found bool

	baseURL, company, clientID string
	secretFile, journal        string
	// tables has the file flags for each kind of file, as TOML gives them.
	tables map[string]map[string]any
}

// readSettingsFile fails for a missing file only if somebody named it.
func (a *app) readSettingsFile() (*settingsFile, error) {
	named := cmp.Or(a.configPath, a.variable(envConfig))
	file := &settingsFile{path: named, tables: map[string]map[string]any{}}
	if named == "" {
		folder, found := configFolder(a.env)
		if !found {
			return file, nil
		}
		file.path = filepath.Join(folder, "settings.toml")
	}
	text, err := readSmallText(file.path)
	if named == "" && errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	if err == nil {
		err = file.parse(text)
	}
	if err != nil {
		return nil, file.blame(withoutPath(err))
	}
	file.found = true
	return file, nil
}

func (f *settingsFile) blame(err error) error {
	return fmt.Errorf("the settings file %s: %w", f.path, err)
}

// readSmallText reads UTF-8, or what a byte order mark names.
func readSmallText(path string) (string, error) {
	const limit = 1 << 20
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(f, textunicode.BOMOverride(transform.Nop)), limit+1))
	switch {
	case err != nil:
		return "", err
	case len(content) > limit:
		return "", errors.New("it is larger than 1 MiB")
	case !utf8.Valid(content):
		return "", errors.New("it is not UTF-8: save it again with that encoding")
	}
	return string(content), nil
}

func (f *settingsFile) parse(text string) error {
	var values map[string]any
	meta, err := toml.Decode(text, &values)
	if syntax, isSyntax := errors.AsType[toml.ParseError](err); isSyntax {
		// The library's message quotes the text, which may be a secret.
		return fmt.Errorf("line %d is not valid TOML: write each key once, as key = 'text'", syntax.Position.Line)
	}
	if err != nil {
		return err
	}
	for _, key := range meta.Keys() {
		name := key[len(key)-1]
		spelling := strings.ToLower(name)
		if strings.Contains(spelling, "secret") && !strings.HasSuffix(spelling, "file") {
			return fmt.Errorf("%s cannot be written here: put the secret in %s, or in a file of its own that %s names", name, envClientSecret, keySecretFile)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if err := f.set(key, values[key]); err != nil {
			return err
		}
	}
	return cmp.Or(f.resolve(keySecretFile, &f.secretFile), f.resolve("journal", &f.journal), f.checkTables())
}

func (f *settingsFile) set(key string, value any) error {
	texts := map[string]*string{
		"base-url": &f.baseURL, "company": &f.company, "client-id": &f.clientID, keySecretFile: &f.secretFile, "journal": &f.journal,
	}
	field, isKnown := texts[key]
	text, isText := value.(string)
	table, isTable := value.(map[string]any)
	switch {
	case isKnown && isText:
		*field = text
	case isKnown:
		return fmt.Errorf("%s must be text between quotes", key)
	case slices.Contains(fileFlagNames(), key):
		return fmt.Errorf("unknown key %q here: a file's flags go under a heading such as [%s]", key, salesTable)
	case isTable:
		f.tables[key] = table
	default:
		return fmt.Errorf("unknown key %q: use one of %s", key, strings.Join(slices.Sorted(maps.Keys(texts)), ", "))
	}
	return nil
}

// resolve makes a path relative to the settings file, so that the working directory does not matter.
func (f *settingsFile) resolve(key string, path *string) error {
	switch {
	case strings.ContainsFunc(*path, unicode.IsControl):
		return fmt.Errorf("%s has a backslash between double quotes: put the path between single ones", key)
	case strings.HasPrefix(*path, "~"):
		return fmt.Errorf("%s starts with ~, which only a shell understands: write the whole path", key)
	case strings.Contains(*path, "://"):
		return fmt.Errorf("%s must name a file: a connection string goes in %s", key, envJournalDSN)
	case *path != "" && !filepath.IsAbs(*path):
		*path = filepath.Join(filepath.Dir(f.path), *path)
	}
	return nil
}
