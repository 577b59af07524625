package maxpaytest

import (
	"cmp"

	"github.com/go-json-experiment/json"
)

// Statuses, of whichever resources have them.
const (
	active       = "ACTIVE"
	disabled     = "DISABLED"
	provisioning = "PROVISIONING"
	pending      = "PENDING"
	paid         = "PAID"
	expired      = "EXPIRED"
	settled      = "SETTLED"
	processing   = "PROCESSING"
	completed    = "COMPLETED"
	failed       = "FAILED"
)

var statusEvents = map[string]string{paid: "receivable.paid", settled: "receivable.settled"}

// changeReceivable makes an edit and keeps the account's total in step.
func (s *Server) changeReceivable(r *Receivable, event string, edit func()) {
	before := r.pendingAmount()
	edit()
	r.ModificationDate = s.stamp()
	s.accounts.get(r.AccountID).PendingAmount += r.pendingAmount() - before
	s.emitReceivable(cmp.Or(event, "receivable.updated"), r)
}

func (s *Server) moveReceivable(r *Receivable, status string) {
	if r.Status != status {
		s.changeReceivable(r, statusEvents[status], func() { r.Status = status })
		s.watchDueDate(r)
	}
}

// watchDueDate puts a receivable down for the first night after its due date. One task serves all that share the date.
func (s *Server) watchDueDate(r *Receivable) {
	date := r.DueDate
	if date == "" || r.Status != pending {
		return
	}
	if s.dueOn[date] == nil {
		day, _ := midnight(max(date, s.today())) // Due dates are checked on the way in.
		s.schedule(day.AddDate(0, 0, 1), func() {
			for _, r := range s.dueOn[date] {
				if r.Status == pending && r.DueDate == date {
					s.moveReceivable(r, expired)
				}
			}
			delete(s.dueOn, date)
		})
	}
	put(&s.dueOn, date, append(s.dueOn[date], r))
}

func alreadyFinal(r *Receivable) reply {
	return unprocessable("receivable-not-modifiable", "The receivable is "+r.Status+".").reply()
}

type receivableStatusInput struct {
	Status string `json:"status"`
}

func (in *receivableStatusInput) check(v *invalidParams) {
	v.oneOf("status", in.Status, pending, paid, expired)
}

func (s *Server) setReceivableStatus(c *call, in *receivableStatusInput) reply {
	r := s.receivables.get(c.id)
	if !r.isOpen() {
		return alreadyFinal(r)
	}
	s.moveReceivable(r, in.Status)
	return found(s.viewReceivable(r))
}

func (s *Server) disableReceivable(c *call) reply {
	r := s.receivables.get(c.id)
	if r.Status == settled {
		return alreadyFinal(r)
	}
	s.moveReceivable(r, disabled)
	return noContent()
}

// receivableEdit is the body of a PUT, which is not documented, so other members are let through.
type receivableEdit struct{ to Receivable }

func (in *receivableEdit) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &in.to) }

func (in *receivableEdit) check(v *invalidParams) {
	v.amount(cmp.Or(in.to.Amount, 1))
	v.date("issueDate", in.to.IssueDate)
	v.date("dueDate", in.to.DueDate)
	v.link("attachmentUri", in.to.AttachmentURI)
}

func (s *Server) updateReceivable(c *call, in *receivableEdit) reply {
	r := s.receivables.get(c.id)
	if !r.isOpen() {
		return alreadyFinal(r)
	}
	s.changeReceivable(r, "", func() {
		r.Amount = cmp.Or(in.to.Amount, r.Amount)
		r.Description = cmp.Or(in.to.Description, r.Description)
		r.IssueDate = cmp.Or(in.to.IssueDate, r.IssueDate)
		r.DueDate = cmp.Or(in.to.DueDate, r.DueDate)
		r.AttachmentURI = cmp.Or(in.to.AttachmentURI, r.AttachmentURI)
	})
	s.watchDueDate(r)
	return found(s.viewReceivable(r))
}
