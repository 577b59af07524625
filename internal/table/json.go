package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxNesting is how deep an object's members become columns, as in client.taxId.
const maxNesting = 3

// lenient lets a repeated key or a broken character cost one row, and not the file.
var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

var jsonNumber = &numberStyle{}

// jsonValue is the text of one row, and the line that it starts on.
type jsonValue struct {
	text string
	line int
}

// jsonTable sees JSON as a table with a column for each key of any object.
type jsonTable struct {
	values  []jsonValue
	keys    []string
	columns map[string]int
	// arrays has the first two members that are arrays, in a file of one object.
	arrays  []jsonValue
	decoder jsontext.Decoder
}

func (t *Table) openJSON(text string, isArray bool) ([]view, error) {
	values, err := splitValues(text)
	if _, broken := errors.AsType[*jsontext.SyntacticError](err); broken && !isArray {
		values, err = splitBrokenLines(text, err)
	}
	if err != nil {
		return nil, err
	}
	// Any key may first appear in the last object.
	j := &jsonTable{values: values, columns: map[string]int{}}
	if err := j.scan(nil, func(Row) error { return nil }); err != nil {
		return nil, err
	}
	v := view{format: "jsonl", keys: t.matchHeader(j.keys), scan: j.scan}
	if isArray {
		v.format = "json"
	}
	switch {
	case len(values) == 0: // An empty list has no keys to check.
		return []view{v}, nil
	case !isArray && len(values) == 1 && len(j.arrays) == 1 && !v.keys.complete():
		// The file is such as {"data": [...]}. Empty lines keep the rows' numbers.
		return t.openJSON(strings.Repeat("\n", j.arrays[0].line-1)+j.arrays[0].text, true)
	}
	return []view{v}, v.keys.check()
}

// eachValue visits the offsets of a text's values, with an array's elements in place of the array.
func eachValue(r io.Reader, visit func(start, end int)) error {
	d := jsontext.NewDecoder(r, lenient...)
	for count := 0; count <= maxRows; {
		if kind := d.PeekKind(); kind == ']' || kind == '[' && d.StackDepth() == 0 {
			if _, err := d.ReadToken(); err != nil {
				return err
			}
			continue
		}
		value, err := d.ReadValue()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		count++
		end := int(d.InputOffset())
		visit(end-len(value), end)
	}
	return errRows
}

func checkValueCount(r io.Reader) error {
	if err := eachValue(r, func(_, _ int) {}); errors.Is(err, errRows) {
		return err
	}
	return nil // Any other error comes again when the values are read.
}

func splitValues(text string) (values []jsonValue, _ error) {
	line, counted, lastLine := 1, 0, 0
	err := eachValue(strings.NewReader(text), func(start, end int) {
		line += strings.Count(text[counted:start], "\n")
		counted = start
		lastLine = max(line, lastLine+1) // Objects that share a line are told apart by their position.
		values = append(values, jsonValue{text[start:end], lastLine})
	})
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("the JSON is broken or incomplete at line %d: %w", 1+strings.Count(text[:syntax.ByteOffset], "\n"), err)
	}
	return values, err
}

// splitBrokenLines reads JSON Lines with a broken one. It gives back syntaxErr unless most lines are objects.
func splitBrokenLines(text string, syntaxErr error) (values []jsonValue, _ error) {
	if err := checkLines(strings.NewReader(text)); err != nil {
		return nil, err
	}
	objects := 0
	for i, line := range splitLines(text) {
		line = strings.TrimSpace(line)
		object := strings.TrimRight(line, ", ")
		if strings.HasPrefix(object, "{") && jsontext.Value(object).IsValid(lenient...) {
			objects++
			values = append(values, jsonValue{object, i + 1})
		} else if line != "" {
			values = append(values, jsonValue{"null", i + 1})
		}
	}
	if objects*2 < len(values) {
		return nil, syntaxErr
	}
	return values, nil
}

func (j *jsonTable) scan(_ *Header, visit func(Row) error) error {
	for _, value := range j.values {
		row := Row{Line: value.line, Cells: make([]Cell, len(j.keys))}
		j.decoder.Reset(strings.NewReader(value.text), lenient...)
		if j.decoder.PeekKind() != '{' {
			row.Flaw = ErrNotAnObject
		} else if err := j.readObject("", &row, map[int]bool{}); err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

// readObject puts an object's members in the row. The text is known to be valid JSON.
func (j *jsonTable) readObject(prefix string, row *Row, filled map[int]bool) error {
	d := &j.decoder
	_, _ = d.ReadToken() // The opening brace.
	for d.PeekKind() == '"' {
		name, _ := d.ReadToken()
		key := prefix + name.String()
		if d.PeekKind() == '{' && d.StackDepth() < maxNesting {
			if err := j.readObject(key+".", row, filled); err != nil {
				return err
			}
			continue
		}
		column, err := j.columnOf(key)
		if err != nil {
			return err
		}
		if filled[column] {
			row.Flaw = ErrRepeatedKey
		}
		filled[column] = true
		if column == len(row.Cells) {
			row.Cells = append(row.Cells, Cell{})
		}
		row.Cells[column] = j.readCell()
	}
	_, err := d.ReadToken() // The closing brace.
	return err
}

func (j *jsonTable) readCell() Cell {
	d := &j.decoder
	kind := d.PeekKind()
	if kind == '[' || kind == '{' {
		value, _ := d.ReadValue()
		if kind == '[' && len(j.values) == 1 && len(j.arrays) < 2 {
			object := j.values[0]
			before := object.text[:int(d.InputOffset())-len(value)]
			j.arrays = append(j.arrays, jsonValue{string(value), object.line + strings.Count(before, "\n")})
		}
		return Cell{Text: notAValue}
	}
	token, _ := d.ReadToken()
	cell := Cell{Text: clean(token.String())}
	if kind == '0' {
		cell.number = jsonNumber
	}
	return cell
}

// columnOf gives taxId and taxID, from different objects, one column.
func (j *jsonTable) columnOf(key string) (int, error) {
	if column, ok := j.columns[key]; ok {
		return column, nil
	}
	if len(j.columns) >= maxColumns {
		return 0, errColumns
	}
	name := clean(key)
	column := slices.IndexFunc(j.keys, func(other string) bool { return strings.EqualFold(name, other) })
	if column < 0 {
		column = len(j.keys)
		j.keys = append(j.keys, name)
	}
	j.columns[key] = column
	return column, nil
}
