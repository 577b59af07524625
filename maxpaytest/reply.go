package maxpaytest

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// reply is an answer. Handlers fill value with a copy of the state, which is
// encoded into body once the lock is released.
type reply struct {
	status      int
	value       any
	body        []byte
	contentType string
	location    string
	total       string
	resourceID  int64
}

func found(value any) reply { return reply{status: http.StatusOK, value: value} }

func noContent() reply { return reply{status: http.StatusNoContent} }

func created(collection string, id int64, value any) reply {
	return reply{
		status: http.StatusCreated, value: value, resourceID: id,
		location: "/v1/" + collection + "/" + strconv.FormatInt(id, 10),
	}
}

// problem is an RFC 7807 document.
type problem struct {
	Type               string        `json:"type"`
	Title              string        `json:"title"`
	Status             int           `json:"status"`
	Detail             string        `json:"detail"`
	Instance           string        `json:"instance"`
	Code               string        `json:"code"`
	RequestID          string        `json:"requestId"`
	InvalidParams      invalidParams `json:"invalidParams,omitzero"`
	ExistingResourceID int64         `json:"existingResourceId,omitzero"`
}

func refusal(status int, code, detail string) *problem {
	return &problem{Status: status, Code: code, Detail: detail}
}

func unprocessable(code, detail string) *problem {
	return refusal(http.StatusUnprocessableEntity, code, detail)
}

func conflict(code, detail string, existingID int64) *problem {
	return &problem{Status: http.StatusConflict, Code: code, Detail: detail, ExistingResourceID: existingID}
}

func keyReuse(existingID int64) *problem {
	return conflict("idempotency-key-reuse", "This Idempotency-Key was used with a different request.", existingID)
}

func duplicatedLegalNumber(existingID int64) *problem {
	return conflict("duplicated-legal-number", "A receivable with this legalNumber already exists.", existingID)
}

func accountExists(existingID int64) *problem {
	return conflict("receivable-account-already-exists", "This owner already has an account in this currency.", existingID)
}

func notFound(what string) *problem {
	return refusal(http.StatusNotFound, "resource-not-found", "No such "+what+".")
}

func (p *problem) reply() reply { return reply{status: p.Status, value: p} }

// text describes the problem outside HTTP.
func (p *problem) text() string {
	text := p.Detail
	for _, param := range p.InvalidParams {
		text += " " + param.Name + " " + param.Reason + "."
	}
	return text
}

// unpromisedID is the existingResourceId of the 409s that may lack one.
func (s *Server) unpromisedID(id int64) int64 {
	if s.behavior.OmitExistingID {
		return 0
	}
	return id
}

// encoded turns the value into the body.
func (r reply) encoded(path string, requestNumber int, b Behavior) reply {
	if r.value == nil {
		return r
	}
	r.contentType = "application/json"
	if p, ok := r.value.(*problem); ok {
		if b.Additions && p.Status >= 500 {
			p.Code = "service-degraded"
		}
		p.Type, p.Title = "https://api-docs.maxpay.com.ar/errors/"+p.Code, http.StatusText(p.Status)
		p.Instance, p.RequestID = path, "req_"+strconv.Itoa(requestNumber)
		r.contentType = "application/problem+json"
	}
	r.body, r.value = encode(r.value, b), nil
	return r
}

func encode(value any, b Behavior) []byte {
	// A path or a seeded name may hold invalid UTF-8, and nothing else in the fake's own types can fail.
	body, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		panic("maxpaytest: " + err.Error())
	}
	if b.OddValues {
		body = withOddValues(body)
	}
	if b.Additions {
		return withNewMember(body)
	}
	return body
}

// withNewMember adds an undocumented member to an object, or to each object of an array.
func withNewMember(body []byte) []byte {
	if rest, ok := bytes.CutPrefix(body, []byte(`{"`)); ok {
		return slices.Concat([]byte(`{"addedLater":{"id":"new","values":[1.005,null]},"`), rest)
	}
	var rows []jsontext.Value
	if json.Unmarshal(body, &rows) != nil {
		return body
	}
	for i, row := range rows {
		rows[i] = withNewMember(row)
	}
	return encode(rows, Behavior{})
}

// orNull makes a zero value null on the wire.
func orNull[T comparable](value *T) *T {
	var zero T
	if *value == zero {
		return nil
	}
	return value
}
