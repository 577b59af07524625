package table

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

// lenient lets a repeated key or a broken character cost one row, and not the file.
var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

var jsonNumber = &numberStyle{}

// jsonTable sees JSON as a table with a column for each key of any object.
type jsonTable struct {
	content text
	// lines is set for JSON Lines with a broken one, where each is read apart.
	lines []string
	// wrapper is the key that holds the rows in a file such as {"data": [...]}.
	wrapper string

	keys             []string
	columns          map[string]int
	arrayKeys        []string
	objects, nonRows int
}

func (t *Table) openJSON(content text, isArray bool) ([]view, error) {
	j := &jsonTable{content: content}
	err := j.findKeys()
	if _, broken := errors.AsType[*jsontext.SyntacticError](err); broken && !isArray {
		j, err = findKeysByLine(content, err)
	}
	if err != nil {
		return nil, err
	}
	if !isArray && j.objects+j.nonRows == 1 && len(j.arrayKeys) == 1 && !t.matchHeader(j.keys).complete() {
		j, isArray = &jsonTable{content: content, wrapper: j.arrayKeys[0]}, true
		if err := j.findKeys(); err != nil {
			return nil, err
		}
	}
	v := view{format: "jsonl", keys: t.matchHeader(j.keys)}
	v.scan = func(_ *Header, visit func(Row) error) error { return j.scan(visit) }
	if isArray {
		v.format = "json"
	}
	if j.objects+j.nonRows == 0 { // An empty list has no keys to check.
		return []view{v}, nil
	}
	return []view{v}, v.keys.check()
}

// findKeysByLine gives back syntaxErr unless most lines are objects.
func findKeysByLine(content text, syntaxErr error) (*jsonTable, error) {
	lines, err := content.lines()
	if err != nil {
		return nil, err
	}
	j := &jsonTable{lines: lines}
	if err := j.findKeys(); err != nil {
		return nil, err
	}
	if j.objects == 0 || j.objects < j.nonRows {
		return nil, syntaxErr
	}
	return j, nil
}

// findKeys reads the whole file, since any key may first appear in the last object.
func (j *jsonTable) findKeys() error {
	j.columns = map[string]int{}
	return j.scan(func(row Row) error {
		if errors.Is(row.Flaw, ErrNotAnObject) {
			j.nonRows++
		} else {
			j.objects++
		}
		if j.objects+j.nonRows > maxRows {
			return errRows
		}
		return nil
	})
}

func (j *jsonTable) scan(visit func(Row) error) error {
	if j.lines != nil {
		return j.scanLines(visit)
	}
	return j.content.read(func(r io.Reader) error {
		lines := &lineCounter{line: 1}
		d := jsontext.NewDecoder(io.TeeReader(r, &lines.uncounted), lenient...)
		err := j.scanValues(d, lines, visit)
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return fmt.Errorf("the JSON is broken or incomplete at line %d: %w", lines.at(syntax.ByteOffset), err)
		}
		return err
	})
}

// lineCounter gives the line of each of a rising series of offsets.
type lineCounter struct {
	uncounted bytes.Buffer
	offset    int64
	line      int
}

func (c *lineCounter) at(offset int64) int {
	if offset > c.offset {
		c.line += bytes.Count(c.uncounted.Next(int(offset-c.offset)), []byte("\n"))
		c.offset = offset
	}
	return c.line
}

func (j *jsonTable) scanValues(d *jsontext.Decoder, lines *lineCounter, visit func(Row) error) error {
	lastLine := 0
	for {
		if err := j.skipToRow(d); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		row, offset, err := j.readRow(d)
		if err != nil {
			return err
		}
		row.Line = max(lines.at(offset), lastLine+1) // Objects that share a line are told apart by their position.
		lastLine = row.Line
		if err := visit(row); err != nil {
			return err
		}
	}
}

// skipToRow passes over the brackets around the rows, and the wrapper's other members.
func (j *jsonTable) skipToRow(d *jsontext.Decoder) error {
	for {
		kind, depth := d.PeekKind(), d.StackDepth()
		isEnd := kind == jsontext.KindInvalid || kind == ']' || kind == '}'
		isStart := depth == 0 && (kind == '[' || j.wrapper != "")
		isKey := !isEnd && depth == 1 && j.wrapper != ""
		if !isEnd && !isStart && !isKey {
			return nil
		}
		token, err := d.ReadToken()
		if isKey && err == nil && token.String() == j.wrapper {
			_, err = d.ReadToken()
		} else if isKey && err == nil {
			err = d.SkipValue()
		}
		if err != nil {
			return err
		}
	}
}

func (j *jsonTable) scanLines(visit func(Row) error) error {
	for i, line := range j.lines {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		d := jsontext.NewDecoder(strings.NewReader(line), lenient...)
		row, _, err := j.readRow(d)
		if errors.Is(err, errColumns) {
			return err
		}
		if err != nil || strings.Trim(line[d.InputOffset():], ", ") != "" {
			row.Flaw = ErrNotAnObject
		}
		row.Line = i + 1
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

// readRow reads one value, and returns an offset on its first line.
func (j *jsonTable) readRow(d *jsontext.Decoder) (row Row, offset int64, err error) {
	if d.PeekKind() != '{' {
		err = d.SkipValue()
		return Row{Flaw: ErrNotAnObject}, d.InputOffset(), err
	}
	_, _ = d.ReadToken() // The brace was just seen.
	offset = d.InputOffset()
	row.Cells = make([]Cell, len(j.keys))
	seen := map[int]bool{}
	err = j.readMembers(d, "", 1, func(column int, cell Cell) {
		if seen[column] {
			row.Flaw = ErrRepeatedKey
		}
		seen[column] = true
		if column == len(row.Cells) {
			row.Cells = append(row.Cells, Cell{})
		}
		row.Cells[column] = cell
	})
	return row, offset, err
}

// readMembers reads the rest of an object, and gives each value to set.
func (j *jsonTable) readMembers(d *jsontext.Decoder, prefix string, depth int, set func(column int, cell Cell)) error {
	for {
		name, err := d.ReadToken()
		if err != nil || name.Kind() == '}' {
			return err
		}
		key := prefix + name.String()
		if d.PeekKind() == '{' && depth < maxNesting {
			_, _ = d.ReadToken() // The brace was just seen.
			err = j.readMembers(d, key+".", depth+1, set)
		} else {
			err = j.readCell(d, key, set)
		}
		if err != nil {
			return err
		}
	}
}

func (j *jsonTable) readCell(d *jsontext.Decoder, key string, set func(column int, cell Cell)) error {
	column, err := j.columnOf(key)
	if err != nil {
		return err
	}
	kind := d.PeekKind()
	if kind == '[' && !slices.Contains(j.arrayKeys, key) {
		j.arrayKeys = append(j.arrayKeys, key)
	}
	if kind == '[' || kind == '{' {
		set(column, Cell{Text: notAValue})
		return d.SkipValue()
	}
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	cell := Cell{Text: clean(token.String())}
	if kind == '0' {
		cell.number = jsonNumber
	}
	set(column, cell)
	return nil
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
