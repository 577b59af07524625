package maxpaytest

import (
	"net/http"
	"time"
)

// controlPrefix starts the routes by which a program in another language does
// what a Go test does through the Server. They need no token, and meet no
// fault, latency or rate limit.
const controlPrefix = "/_mock/"

var controlRoutes = routeMap([]route{
	on("GET /_mock/ledger", "", (*Server).showLedger),
	on("GET /_mock/stats", "", func(s *Server, _ *call) reply { return found(s.Stats()) }),
	on("GET /_mock/clock", "", (*Server).showClock),
	on("POST /_mock/clock", "", decoded((*Server).advanceClock)),
	on("POST /_mock/deposits", "", withBody((*Server).makeDeposit)),
	on("POST /_mock/reversals", "", withBody((*Server).makeReversal)),
	on("POST /_mock/taxes", "", withBody((*Server).makeTaxMovement)),
	on("POST /_mock/settlements", "", withBody((*Server).runSettlement)),
	on("POST /_mock/redeliveries", "", decoded((*Server).forceRedelivery)),
	on("POST /_mock/faults", "", decoded((*Server).injectFault)),
	on("DELETE /_mock/faults", "", func(s *Server, _ *call) reply { s.ClearFaults(); return noContent() }),
	on("GET /_mock/batches/{id}/report", "", (*Server).batchReport),
})

func (s *Server) showLedger(*call) reply {
	return found(struct {
		Clients         []Client         `json:"clients"`
		Associates      []Associate      `json:"associates"`
		Accounts        []Account        `json:"accounts"`
		Receivables     []Receivable     `json:"receivables"`
		CurrentAccounts []CurrentAccount `json:"currentAccounts"`
		Movements       []Movement       `json:"movements"`
		Transfers       []Transfer       `json:"transfers"`
		Contacts        []Contact        `json:"contacts"`
		Settlements     []Settlement     `json:"settlements"`
		Deliveries      []Delivery       `json:"deliveries"`
	}{
		s.Clients(), s.Associates(), s.Accounts(), s.Receivables(), s.CurrentAccounts(),
		s.Movements(), s.Transfers(), s.Contacts(), s.Settlements(), s.Deliveries(),
	})
}

func (s *Server) showClock(*call) reply {
	return found(map[string]time.Time{"now": timestamp(s.Now())})
}

type clockInput struct {
	Advance string `json:"advance"`
	by      time.Duration
}

func (in *clockInput) check(v *invalidParams) {
	var err error
	in.by, err = time.ParseDuration(in.Advance)
	v.unless(err == nil && in.by >= 0, "advance", `must be a duration such as "25h" or "90s"`)
}

func (s *Server) advanceClock(c *call, in *clockInput) reply {
	s.Advance(in.by)
	return s.showClock(c)
}

type settleInput struct {
	AccountID int64 `json:"receivableAccountId"`
}

func (in *settleInput) check(v *invalidParams) { v.id("receivableAccountId", in.AccountID) }

func (s *Server) runSettlement(_ *call, in *settleInput) reply {
	st, p := s.settle(in.AccountID)
	if p != nil {
		return p.reply()
	}
	return created("settlements", st.ID, viewSettlement(st))
}

type depositInput struct {
	settleInput
	Amount       Cents        `json:"amount"`
	CounterParty CounterParty `json:"counterParty"`
	Detail       string       `json:"detail"`
}

func (s *Server) makeDeposit(_ *call, in *depositInput) reply {
	return movementReply(s.deposit(Payment{AccountID: in.AccountID, Amount: in.Amount, Payer: in.CounterParty, Text: in.Detail}))
}

type reversalInput struct {
	MovementID int64 `json:"movementId"`
}

func (in *reversalInput) check(v *invalidParams) { v.id("movementId", in.MovementID) }

func (s *Server) makeReversal(_ *call, in *reversalInput) reply {
	return movementReply(s.reverse(in.MovementID))
}

type taxInput struct {
	settleInput
	OperationType string `json:"operationType"`
	Amount        Cents  `json:"amount"`
}

func (s *Server) makeTaxMovement(_ *call, in *taxInput) reply {
	return movementReply(s.tax(in.AccountID, in.OperationType, in.Amount))
}

func movementReply(m *Movement, p *problem) reply {
	if p != nil {
		return p.reply()
	}
	return reply{status: http.StatusCreated, value: viewMovement(m)}
}

type redeliveryInput struct {
	EventID string `json:"eventId"`
}

func (in *redeliveryInput) check(v *invalidParams) { v.required("eventId", in.EventID) }

func (s *Server) forceRedelivery(_ *call, in *redeliveryInput) reply {
	if s.Redeliver(in.EventID) != nil {
		return notFound("event").reply()
	}
	return noContent()
}

func (s *Server) injectFault(_ *call, f *Fault) reply {
	s.Inject(*f)
	return noContent()
}
