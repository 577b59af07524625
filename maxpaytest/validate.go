package maxpaytest

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

const pesos = "ARS"

type invalidParam struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// invalidParams collects all that is wrong with a request.
type invalidParams []invalidParam

// input is a request body. Its check may normalise it.
type input[T any] interface {
	*T
	check(*invalidParams)
}

// decode reads a body strictly: a member that is not documented is refused.
func decode[T any, P input[T]](body []byte) (*T, *problem) {
	in := new(T)
	return in, decodeOver[T, P](in, body)
}

// decodeOver is decode onto a value, which keeps the members that the body leaves out.
func decodeOver[T any, P input[T]](in *T, body []byte) *problem {
	var v invalidParams
	err := json.Unmarshal(body, in, json.RejectUnknownMembers(true))
	if err == nil {
		P(in).check(&v)
		return v.problem()
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return invalid("body", "is not valid JSON")
	}
	name := cmp.Or(strings.Join(slices.Collect(semantic.JSONPointer.Tokens()), "."), "body")
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return invalid(name, "is not a known member")
	case errors.Is(err, errAmount):
		return invalid(name, errAmount.Error())
	}
	return invalid(name, "has the wrong type")
}

func invalid(name, reason string) *problem { return invalidParams{{name, reason}}.problem() }

func (v invalidParams) problem() *problem {
	if len(v) == 0 {
		return nil
	}
	return &problem{Status: http.StatusBadRequest, Code: "validation", Detail: "The request is not valid.", InvalidParams: v}
}

func (v *invalidParams) unless(ok bool, name, reason string) {
	if !ok {
		*v = append(*v, invalidParam{name, reason})
	}
}

func (v *invalidParams) required(name, value string) {
	v.unless(strings.TrimSpace(value) != "", name, "is required")
}

func (v *invalidParams) id(name string, id int64) { v.unless(id > 0, name, "is required") }

func (v *invalidParams) amount(amount Cents) {
	v.unless(amount > 0, "amount", "must be greater than 0")
}

func (v *invalidParams) oneOf(name, value string, allowed ...string) {
	if !slices.Contains(allowed, value) {
		v.unless(false, name, "must be one of "+strings.Join(allowed, ", "))
	}
}

// date checks an optional date.
func (v *invalidParams) date(name, value string) {
	if value != "" {
		_, err := midnight(value)
		v.unless(err == nil, name, "must be a date as YYYY-MM-DD")
	}
}

// link checks an optional URL.
func (v *invalidParams) link(name, value string) {
	if value != "" {
		u, err := url.Parse(value)
		v.unless(err == nil && u.IsAbs() && u.Host != "", name, "must be an absolute URL")
	}
}

var taxIDSeparators = strings.NewReplacer("-", "", " ", "")

// taxID normalises a CUIT. The check digit is left alone: the documentation's own samples fail it.
func (v *invalidParams) taxID(name string, value *string) {
	*value = taxIDSeparators.Replace(*value)
	v.unless(isDigits(*value, 11), name, "must have 11 digits")
}

func isDigits(s string, length int) bool {
	return len(s) == length && strings.Trim(s, "0123456789") == ""
}

// anyObject is the body of a call whose members are not documented.
type anyObject struct{}

func (*anyObject) check(*invalidParams) {}

func (*anyObject) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &struct{}{}) }

// serverSet refuses the members that only a reply has.
func (v *invalidParams) serverSet(id int64, status string, creation, modification time.Time) {
	const reason = "is set by the server"
	v.unless(id == 0, "id", reason)
	v.unless(status == "", "status", reason)
	v.unless(creation.IsZero(), "creationDate", reason)
	v.unless(modification.IsZero(), "modificationDate", reason)
}
