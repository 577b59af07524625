// Package diff lists the fields on which a stored record is not the one asked for.
package diff

import (
	"fmt"
	"slices"
)

// Difference is one field on which a stored record disagrees.
type Difference struct {
	// Field has the API's name for it, such as "amount".
	Field          string
	Stored, Wanted string
}

// isVoid reports whether the difference is that the record failed or was cancelled.
func (d Difference) isVoid() bool { return d.Field == "status" && d.Wanted == "" }

func (d Difference) String() string {
	if d.isVoid() {
		return fmt.Sprintf("status is %.80q", d.Stored)
	}
	return fmt.Sprintf("%s is %.80q, not %.80q", d.Field, d.Stored, d.Wanted)
}

// Field compares one field. Join several with slices.Concat.
func Field[V comparable](name string, stored, wanted V) []Difference {
	if stored == wanted {
		return nil
	}
	return []Difference{{name, fmt.Sprint(stored), fmt.Sprint(wanted)}}
}

// IfGiven compares a field unless no value was asked for.
func IfGiven[V comparable](name string, stored, wanted V) []Difference {
	var unset V
	if wanted == unset {
		return nil
	}
	return Field(name, stored, wanted)
}

// Void is the difference of a record that failed or was cancelled.
func Void[S ~string](isVoid bool, status S) []Difference {
	if !isVoid {
		return nil
	}
	return []Difference{{Field: "status", Stored: string(status)}}
}

// IsVoid reports whether the record failed or was cancelled.
func IsVoid(diffs []Difference) bool { return slices.ContainsFunc(diffs, Difference.isVoid) }

// Content leaves that out.
func Content(diffs []Difference) []Difference {
	return slices.DeleteFunc(slices.Clone(diffs), Difference.isVoid)
}
