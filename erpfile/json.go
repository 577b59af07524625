package erpfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxNesting is how deep an object's members become columns, as in client.taxId.
const maxNesting = 3

// Bytes are decoded and repeated keys found here, so that they cost one row and not the file.
var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

// objects sees JSON as a table with a column for each key of any object.
type objects struct {
	text
	// byLine reads each line apart, for JSON Lines with a broken one.
	byLine bool
	// wrapper is the key that holds the rows in a file such as {"invoices": [...]}.
	wrapper string

	keys    []string
	columns map[string]int
	lists   []string // The keys that hold an array.
	rec     record
	filled  []bool
	key     []byte
	scratch []byte
}

func openJSON(t text, isArray bool, opts Options) ([]*grid, error) {
	o := &objects{text: t}
	good, bad, err := o.survey()
	if syntax := (*jsontext.SyntacticError)(nil); !isArray && errors.As(err, &syntax) {
		o = &objects{text: t, byLine: true}
		var lineErr error
		if good, bad, lineErr = o.survey(); lineErr != nil || good > 0 && good >= bad {
			err = lineErr
		}
	}
	if err == nil && !isArray && good+bad == 1 && len(o.lists) == 1 && !matchHeader(o.keys, opts).complete() {
		o, isArray = &objects{text: t, wrapper: o.lists[0]}, true
		good, bad, err = o.survey()
	}
	if err != nil {
		return nil, err
	}
	g := &grid{format: "jsonl", keys: append([]string{}, o.keys...)}
	if isArray {
		g.format = "json"
	}
	if good+bad > 0 {
		g.scan = func(_ *header, yield func(*record) bool) error { return o.scan(yield) }
	}
	return []*grid{g}, nil
}

// survey collects the keys, any of which may first appear in the last object.
func (o *objects) survey() (good, bad int, err error) {
	o.columns = map[string]int{}
	err = o.scan(func(rec *record) bool {
		if rec.flaw == notAnObject {
			bad++
		} else {
			good++
		}
		return good+bad <= maxRows
	})
	if good+bad > maxRows {
		err = errRows
	}
	return good, bad, err
}

func (o *objects) scan(yield func(*record) bool) error {
	if o.byLine {
		return o.scanLines(yield)
	}
	r, err := o.open()
	if err != nil {
		return err
	}
	defer r.Close()
	var seen bytes.Buffer // What the decoder has taken and lineAt has not counted.
	d := jsontext.NewDecoder(io.TeeReader(r, &seen), lenient...)
	line, counted := 1, int64(0)
	lineAt := func(offset int64) int {
		line += bytes.Count(seen.Next(int(max(offset-counted, 0))), []byte("\n"))
		counted = max(offset, counted)
		return line
	}
	o.rec.line = 0
	err = o.eachRow(d, func() (bool, error) {
		start, err := o.readRow(d)
		// Objects that share a line are told apart by their position.
		o.rec.line = max(lineAt(start), o.rec.line+1)
		return err == nil && yield(&o.rec), err
	})
	if syntax := (*jsontext.SyntacticError)(nil); errors.As(err, &syntax) {
		return fmt.Errorf("the JSON is broken or incomplete at line %d: %w", lineAt(syntax.ByteOffset), err)
	}
	return err
}

// eachRow calls row with d before each value that stands for a row.
func (o *objects) eachRow(d *jsontext.Decoder, row func() (bool, error)) error {
	rowDepth := 0
	if o.wrapper != "" {
		rowDepth = 2
	}
	for {
		var err error
		switch kind, depth := d.PeekKind(), d.StackDepth(); {
		case kind == 0 || kind == ']' || kind == '}' || depth == 0 && (kind == '[' || o.wrapper != ""):
			_, err = d.ReadToken()
		case depth >= rowDepth:
			if more, err := row(); !more {
				return err
			}
		default:
			if o.key, err = o.appendString(o.key[:0], d); err == nil && string(o.key) == o.wrapper {
				_, err = d.ReadToken()
			} else if err == nil {
				err = d.SkipValue()
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (o *objects) scanLines(yield func(*record) bool) (err error) {
	var source strings.Reader
	d := jsontext.NewDecoder(&source)
	readErr := o.withLines(func(l *lines) {
		for line, ok := l.take(); ok; line, ok = l.take() {
			if line = strings.TrimSpace(line); line == "" {
				continue
			}
			source.Reset(line)
			d.Reset(&source, lenient...)
			if _, rowErr := o.readRow(d); errors.Is(rowErr, errColumns) {
				err = rowErr
				return
			} else if rowErr != nil || strings.Trim(line[d.InputOffset():], ", ") != "" {
				o.rec.flaw = notAnObject
			}
			if o.rec.line = l.number; !yield(&o.rec) {
				return
			}
		}
	})
	return errors.Join(err, readErr)
}

// readRow fills o.rec, and returns an offset on the value's first line.
func (o *objects) readRow(d *jsontext.Decoder) (int64, error) {
	clear(o.rec.cells)
	clear(o.rec.numeric)
	clear(o.filled)
	o.rec.flaw, o.key = sound, o.key[:0]
	if d.PeekKind() != '{' {
		o.rec.flaw = notAnObject
		err := d.SkipValue()
		return d.InputOffset(), err
	}
	_, _ = d.ReadToken() // The brace was just seen.
	start := d.InputOffset()
	return start, o.readMembers(d, 1)
}

func (o *objects) readMembers(d *jsontext.Decoder, depth int) (err error) {
	prefix := len(o.key)
	for d.PeekKind() == '"' {
		if o.key, err = o.appendString(o.key[:prefix], d); err != nil {
			return err
		}
		if d.PeekKind() == '{' && depth < maxNesting {
			_, _ = d.ReadToken()
			o.key = append(o.key, '.')
			err = o.readMembers(d, depth+1)
		} else {
			err = o.readCell(d)
		}
		if err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

func (o *objects) readCell(d *jsontext.Decoder) (err error) {
	i, ok := o.columns[string(o.key)]
	if !ok {
		if i, err = o.addColumn(string(o.key)); err != nil {
			return err
		}
	}
	if o.filled[i] {
		o.rec.flaw = repeatedKey
	}
	o.filled[i] = true
	switch kind := d.PeekKind(); kind {
	case '"':
		o.scratch, err = o.appendString(o.scratch[:0], d)
		o.rec.cells[i] = string(o.scratch)
	case '[', '{':
		if kind == '[' && len(o.lists) < 2 && !slices.Contains(o.lists, o.keys[i]) {
			o.lists = append(o.lists, o.keys[i])
		}
		o.rec.cells[i], err = notAValue, d.SkipValue()
	default:
		var literal jsontext.Value
		if literal, err = d.ReadValue(); kind != 'n' {
			o.rec.cells[i], o.rec.numeric[i] = string(literal), kind == '0'
		}
	}
	return err
}

// addColumn gives taxId and taxID, from different objects, one column.
func (o *objects) addColumn(key string) (int, error) {
	if len(o.columns) >= maxColumns {
		return 0, errColumns
	}
	i := slices.IndexFunc(o.keys, func(other string) bool { return strings.EqualFold(key, other) })
	if i < 0 {
		i = len(o.keys)
		o.keys, o.filled = append(o.keys, key), append(o.filled, false)
		o.rec.cells, o.rec.numeric = append(o.rec.cells, ""), append(o.rec.numeric, false)
	}
	o.columns[key] = i
	return i, nil
}

func (o *objects) appendString(b []byte, d *jsontext.Decoder) ([]byte, error) {
	quoted, err := d.ReadValue()
	if err == nil {
		b, _ = jsontext.AppendUnquote(b, o.decode(quoted)) // Half a surrogate pair becomes U+FFFD.
	}
	return b, err
}
