package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// settingsFor writes a settings file that reaches what env does, with its secret beside it.
func settingsFor(t *testing.T, env vars, save func(string) string, more string) string {
	text := fmt.Sprintf("base-url = '%s'\ncompany = '%s'\nclient-id = '%s'\nclient-secret-file = 'clave.txt'\n%s",
		env[envBaseURL], env[envCompany], env[envClientID], more)
	path := writeFile(t, "settings.toml", save(text))
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(path), "clave.txt"), []byte(save(env[envClientSecret]+"\n")), 0o600))
	return path
}

func asTyped(text string) string { return text }

const oddFile = "legalNumber;taxId;businessName;Está;Otro;issueDate;receivableType\nF-1;30712345671;Kiosco Sur;1.500;7;2026-05-04;INVOICE\n"

const oddFlags = "[sales]\ndecimal = 'comma'\ndue-days = 30\nsince = 2026-01-01\n[sales.column]\namount = 'Está'\n"

func TestASettingsFileIsEnoughHoweverItWasSaved(t *testing.T) {
	notepad := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	for name, save := range map[string]func(string) string{
		"plain": asTyped, "BOM and CRLF": notepad,
		"UTF-16": func(text string) string {
			encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(notepad(text))
			require.NoError(t, err)
			return encoded
		},
	} {
		t.Run(name, func(t *testing.T) {
			env, fake := serve(t)
			invoke(t, nil, oddFile, "upload", "-", "--json", "--config", settingsFor(t, env, save, oddFlags)).counts(t, statusDone)
			assert.Equal(t, ledger{"F-1": {"1500.00"}}, ledgerOf(fake.Receivables()))
			assert.Equal(t, "2026-06-03", fake.Receivables()[0].DueDate)
		})
	}
}

func TestFlagsWinOverTheSettingsFile(t *testing.T) {
	env := vars{envConfig: writeFile(t, "settings.toml", oddFlags)}
	for flags, want := range map[string]string{
		"":                          `"amount":"1500.00"`,
		"--decimal point":           `"amount":"1.50"`,
		"--column amount=Otro":      `"amount":"7.00"`,
		"--column description=Otro": `"amount":"1500.00"`,
		"--since 2026-06-01":        `"skipped":1`,
	} {
		assert.Contains(t, invoke(t, env, oddFile, strings.Fields("check - --json "+flags)...).stdout, want, flags)
	}
}

func TestVariablesWinOverTheSettingsFile(t *testing.T) {
	env, _ := serve(t)
	right := env[envClientSecret]
	env[envClientSecret] = "a wrong secret"
	path := settingsFor(t, env, asTyped, "")
	rightFile, wrongFile := writeFile(t, "right", right), writeFile(t, "wrong", "another wrong one")

	assert.Equal(t, statusUsage, invoke(t, vars{envConfig: path}, "", "doctor").status)
	assert.Zero(t, invoke(t, vars{envConfig: path, envClientSecretFile: rightFile}, "", "doctor").status)
	e := invoke(t, vars{envConfig: path, envClientSecretFile: wrongFile, envClientSecret: right, envCompany: "otra"}, "", "doctor")
	assert.Zero(t, e.status)
	assert.Contains(t, e.stdout, "company otra ")
}

func TestWhereTheSettingsFileIsFound(t *testing.T) {
	home := t.TempDir()
	env := vars{"HOME": home, "APPDATA": home}
	folder, _ := configFolder(env.get)
	own := filepath.Join(folder, "settings.toml")
	assert.Contains(t, invoke(t, env, "", "doctor").stdout, "none; one would be read from "+own)

	require.NoError(t, os.MkdirAll(folder, 0o700))
	require.NoError(t, os.WriteFile(own, []byte("own = 1"), 0o600))
	assert.Contains(t, invoke(t, env, oneInvoice, "check", "-").stderr, `"own"`)
	env[envConfig] = writeFile(t, "a.toml", "variable = 1")
	assert.Contains(t, invoke(t, env, oneInvoice, "check", "-").stderr, `"variable"`)
	assert.Contains(t, invoke(t, env, oneInvoice, "check", "-", "--config", writeFile(t, "b.toml", "flag = 1")).stderr, `"flag"`)
	assert.Contains(t, invoke(t, env, oneInvoice, "check", "-", "--config", "typo.toml").stderr, "typo.toml")
}

func TestBadSettingsFilesAreRefusedAndNoSecretIsShown(t *testing.T) {
	env, fake := serve(t)
	delete(env, envClientSecret)
	for text, want := range map[string]string{
		"compnay = 'a'":                      `unknown key "compnay"`,
		"company = 7":                        "company must be text",
		"decimal = 'comma'":                  "[sales]",
		"[ventas]":                           "unknown table [ventas]",
		"[sales]\ndecimals = 'comma'":        `unknown key "decimals"`,
		"[sales]\ndecimal = 'dot'":           "comma, point",
		"[sales]\ndue-days = 1.5":            "whole number",
		"[sales]\ncolumn = 'amount=Total'":   "write a table",
		"[sales.column]\ntotal = 'Total'":    `"total"`,
		"[sales]\ndry-run = true":            `"dry-run"`,
		"[sales]\njson = true":               `"json"`,
		"[upload]\ndry-run = true":           "unknown table",
		"client-secret = 'hunter2'":          envClientSecret,
		"[sales]\nclientSecret = 'hunter2'":  envClientSecret,
		"\nclient-secret = hunter2":          "line 2",
		"client-secret-file = 'hunter2'":     "the file that client-secret-file names",
		"journal = 'postgres://u:hunter2@/'": envJournalDSN,
		`journal = "D:\temp\new.db"`:         "single",
		"journal = '~/pagos.db'":             "whole path",
		"company = 'Pe\xf1a'":                "UTF-8",
		strings.Repeat("#\n", 1<<20):         "1 MiB",
	} {
		e := invoke(t, env, oneInvoice, "upload", "-", "--config", writeFile(t, "settings.toml", text))
		assert.Equal(t, statusUsage, e.status, want)
		assert.Contains(t, e.stderr, want)
		assert.NotContains(t, e.stdout+e.stderr, "hunter", want)
	}
	assert.Zero(t, fake.Stats().Requests)
}

func TestNoFlagThatAuthorisesARunIsAFileFlag(t *testing.T) {
	for _, name := range fileFlagNames() {
		assert.NotRegexp(t, `^(yes|force|confirm.*|expect.*|dry-run|demo|max-.*)$`, name)
	}
}

func TestSalesFlagsDoNotReachAnotherKindOfFile(t *testing.T) {
	cmd := &cobra.Command{Use: "pay"}
	decimal := cmd.Flags().String("decimal", "", "")
	cmd.Flags().Bool("yes", false, "")
	file := &settingsFile{tables: map[string]map[string]any{salesTable: {"decimal": "comma"}}}
	require.NoError(t, file.setFlags(cmd))
	assert.Empty(t, *decimal)

	file.tables["pay"] = map[string]any{"decimal": "point"}
	require.NoError(t, file.setFlags(cmd))
	assert.Equal(t, "point", *decimal)
	file.tables["pay"]["yes"] = true
	assert.ErrorContains(t, file.setFlags(cmd), `"yes"`)
}

func TestADemoTakesOnlyTheFileFlagsAndOnlyForYourOwnFile(t *testing.T) {
	env, fake := serve(t)
	path := settingsFor(t, env, asTyped, oddFlags)
	require.NoError(t, os.Remove(filepath.Join(filepath.Dir(path), "clave.txt")))

	assert.Equal(t, 1, invoke(t, nil, oddFile, "upload", "-", "--demo", "--json", "--config", path).counts(t, statusDone).Created)
	assert.Equal(t, 300, invoke(t, nil, "", "upload", "--demo", "--json", "--config", path).counts(t, statusDone).Rows)
	assert.Zero(t, fake.Stats().Requests)
}
