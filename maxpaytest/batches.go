package maxpaytest

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/csv"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

type batch struct {
	id        int64
	items     []batchItem
	done      int
	succeeded int
	origin    string
	token     string
	logged    *Request
}

type batchItem struct {
	input        *receivableInput // until it has been worked
	receivableID int64
	problem      *problem
}

type batchJSON struct {
	BatchID      int64  `json:"batchId"`
	Status       string `json:"status,omitzero"`
	TotalItems   int    `json:"totalItems"`
	SuccessCount *int   `json:"successCount,omitzero"`
	FailureCount *int   `json:"failureCount,omitzero"`
	ReportURL    string `json:"reportUrl,omitzero"`
}

type batchInput struct {
	Items []jsontext.Value `json:"items"`
}

func (in *batchInput) check(v *invalidParams) { v.unless(len(in.Items) > 0, "items", "is required") }

func (s *Server) checkBatchSize(items int) *problem {
	limit := cmp.Or(s.batchLimit, 500)
	if s.behavior.SmallBatches != 0 {
		limit = cmp.Or(s.batchLimit, 100)
	}
	if items <= limit {
		return nil
	}
	if s.behavior.SmallBatches == http.StatusRequestEntityTooLarge {
		return refusal(http.StatusRequestEntityTooLarge, "batch-too-large", fmt.Sprintf("A batch has at most %d items.", limit))
	}
	return invalid("items", fmt.Sprintf("must have at most %d items", limit))
}

// submitBatch takes the lock itself, after decoding the items.
func (s *Server) submitBatch(c *call) reply {
	if s.noBatches {
		return notFound("endpoint").reply()
	}
	in, p := decode[batchInput](c.body)
	if p == nil {
		p = s.checkBatchSize(len(in.Items))
	}
	if p != nil {
		return p.reply()
	}
	b := batch{items: make([]batchItem, len(in.Items)), origin: originOf(c.request), token: rand.Text(), logged: c.logged}
	for i, raw := range in.Items {
		b.items[i].input, b.items[i].problem = decode[receivableInput](raw)
	}
	unlock := s.lockFor(c)
	defer unlock()
	b.id = s.batches.nextID()
	s.queueBatch(s.batches.insert(b, s.now))
	r := created("receivables/batches", b.id, batchJSON{BatchID: b.id, Status: processing, TotalItems: len(b.items)})
	r.status = http.StatusAccepted
	return r
}

func originOf(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return cmp.Or(r.URL.Scheme, "http") + "://" + cmp.Or(r.Host, r.URL.Host)
}

func (s *Server) queueBatch(b *batch) {
	start := s.now
	if s.batchesEnd.After(start) {
		start = s.batchesEnd
	}
	s.batchesEnd = start.Add(time.Duration(len(b.items)) * s.batchItemTime)
	var step func()
	step = func() {
		s.workItem(b)
		if b.done < len(b.items) {
			s.schedule(s.now.Add(s.batchItemTime), step)
		} else {
			s.emit("receivable.batch.completed", func() any { return b.counts() })
		}
	}
	s.schedule(start.Add(s.batchItemTime), step)
}

func (s *Server) workItem(b *batch) {
	item := &b.items[b.done]
	if item.problem == nil {
		var r *Receivable
		if r, item.problem = s.acceptReceivable(&item.input.Receivable); r != nil {
			item.receivableID = r.ID
			b.succeeded++
			s.logCreation(b.logged, r.ID)
		}
	}
	item.input = nil
	b.done++
}

func (b *batch) counts() batchJSON {
	view := batchJSON{BatchID: b.id, TotalItems: len(b.items), SuccessCount: new(b.succeeded), FailureCount: new(b.done - b.succeeded)}
	if b.done == len(b.items) {
		view.ReportURL = fmt.Sprintf("%s%sbatches/%d/report?token=%s", b.origin, controlPrefix, b.id, b.token)
	}
	return view
}

func (s *Server) getBatchAtLocation(c *call) reply {
	if s.behavior.BatchStatus == BatchNotAtLocation {
		return notFound("endpoint").reply()
	}
	return s.getBatch(c)
}

func (s *Server) getBatch(c *call) reply {
	if s.behavior.BatchStatus == BatchNotFound {
		return notFound("endpoint").reply()
	}
	b := s.batches.get(c.id)
	view, final := b.counts(), completed
	if s.behavior.BatchStatus == BatchUnknownWord {
		view, final = batchJSON{BatchID: b.id, TotalItems: len(b.items)}, "WRAPPED_UP"
	}
	view.Status = processing
	if b.done == len(b.items) {
		view.Status = final
	}
	return found(view)
}

func (s *Server) batchReport(c *call) reply {
	s.lock()
	b := s.batches.get(c.id)
	ready := b != nil && b.done == len(b.items) && c.request.URL.Query().Get("token") == b.token
	s.unlock()
	if !ready {
		return notFound("report").reply()
	}
	rows := [][]string{{"batchIndex", "receivableId", "status", "error.code", "error.detail"}}
	for i, item := range b.items {
		row := []string{strconv.Itoa(i), strconv.FormatInt(item.receivableID, 10), "success", "", ""}
		if item.problem != nil {
			row = []string{strconv.Itoa(i), "", "error", item.problem.Code, item.problem.text()}
		}
		rows = append(rows, row)
	}
	var out bytes.Buffer
	_ = csv.NewWriter(&out).WriteAll(rows) // A buffer takes every write.
	return reply{status: http.StatusOK, body: out.Bytes(), contentType: "text/csv; charset=utf-8"}
}
