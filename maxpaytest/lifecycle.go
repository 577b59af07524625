package maxpaytest

import "cmp"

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
	if s.behavior.StrictStatuses && !r.addsDebt() {
		return unprocessable("invalid-status-transition", "A note's status cannot be changed.").reply()
	}
	if s.behavior.StrictStatuses && r.Status == paid && in.Status == pending {
		return unprocessable("invalid-status-transition", "A PAID receivable cannot go back to PENDING.").reply()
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

func (s *Server) updateReceivable(c *call, in *receivableInput) reply {
	r := s.receivables.get(c.id)
	if !r.isOpen() {
		return alreadyFinal(r)
	}
	edited := in.Receivable
	if p := s.checkEdit(r, &edited); p != nil {
		return p.reply()
	}
	edited.ID, edited.Status, edited.CreationDate = r.ID, r.Status, r.CreationDate
	s.fillDefaults(&edited)
	if s.behavior.DropExternalID {
		edited.ExternalID = r.ExternalID // Only the ledger shows it, so no caller could send it back.
	}
	s.reindexReceivable(r, &edited)
	s.changeReceivable(r, "", func() { *r = edited })
	s.watchDueDate(r)
	return found(s.viewReceivable(r))
}

func (s *Server) checkEdit(r, edited *Receivable) *problem {
	if edited.AccountID != r.AccountID || edited.Type != r.Type {
		return unprocessable("receivable-not-modifiable", "A receivable keeps its account and its type.")
	}
	references := *edited
	if edited.LegalNumber == r.LegalNumber {
		references.LegalNumber = "" // Its own number is no duplicate.
	}
	if p := s.checkReferences(&references); p != nil {
		return p
	}
	if edited.ParentID == r.ParentID {
		return nil
	}
	return s.checkParent(edited)
}

// reindexReceivable prepares the indexes for r to become edited.
func (s *Server) reindexReceivable(r, edited *Receivable) {
	delete(s.receivableByNumber, r.LegalNumber)
	if edited.LegalNumber != "" {
		put(&s.receivableByNumber, edited.LegalNumber, r)
	}
	if edited.ClientID != r.ClientID {
		s.receivablesByClient.reset()
	}
	if edited.ParentID != r.ParentID {
		s.receivablesByParent.reset()
	}
	if edited.ExternalID != r.ExternalID {
		s.receivablesByExternalID.reset()
	}
	if edited.ExternalRoutingCode != r.ExternalRoutingCode {
		s.receivablesByRoute.reset()
	}
}
