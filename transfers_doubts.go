package maxpay

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/maxpaygo/maxpay-go/idem"
	"github.com/maxpaygo/maxpay-go/internal/diff"
	"github.com/maxpaygo/maxpay-go/internal/keyformat"
	"github.com/maxpaygo/maxpay-go/internal/lookup"
)

const transfersPath = "/transfers"

// A transfer's journal entry is labelled "POST /transfers of 100.00", since its digest
// cannot tell another payment from the same one in other words. The label is a stored
// format. Earlier releases and [Client.Do] write the operation alone.
const (
	transferOperation = http.MethodPost + " " + transfersPath
	amountLabel       = transferOperation + " of "
	noExternalIDLabel = " with no externalId"
)

func (p *TransferParams) label() string {
	if p.ExternalID == "" {
		return amountLabel + p.Amount.String() + noExternalIDLabel
	}
	return amountLabel + p.Amount.String()
}

func isTransferEntry(e idem.Entry) bool {
	return e.Operation == transferOperation || strings.HasPrefix(e.Operation, amountLabel)
}

// TransferDoubt is a transfer that was sent, that no list shows, and that the server may still make.
type TransferDoubt struct {
	// Key is that of its entry in the journal.
	Key string
	// ExternalID and Revision are read from the key. ExternalID is empty if the key does not show one.
	ExternalID string
	Revision   int
	// Amount is nil if the journal does not have it.
	Amount *Amount
	// Until is when it can no longer arrive, unless it is sent again.
	Until time.Time

	entry idem.Entry
}

// WasSentAs reports whether its body was p's in all but the ExternalID. Any other
// difference gives false, even in the description, so false does not prove another payment.
func (d *TransferDoubt) WasSentAs(p TransferParams) bool {
	if d.Amount != nil && *d.Amount != p.Amount {
		return false
	}
	p.ExternalID = d.ExternalID
	body, err := p.encode()
	request := idem.Request{Method: http.MethodPost, Path: transfersPath, Body: body}
	return err == nil && request.Matches(d.entry)
}

func (s *TransferService) newDoubt(e idem.Entry) *TransferDoubt {
	doubt := &TransferDoubt{Key: e.Key, Until: e.AbandonedAt(), entry: e}
	label, lacksExternalID := strings.CutSuffix(e.Operation, noExternalIDLabel)
	if amount, err := ParseAmount(strings.TrimPrefix(label, amountLabel)); err == nil {
		doubt.Amount = &amount
	}
	key := keyformat.Read(s.c.company, e.Key)
	if !lacksExternalID && key.Resource == transferIdentity("").resource {
		doubt.ExternalID, doubt.Revision = key.ExternalID, key.Revision
	}
	return doubt
}

// addDoubts settles the entries for which the snapshot is evidence, and adds those that may still arrive.
func (s *TransferService) addDoubts(ctx context.Context, snapshot *TransferSnapshot, entries []idem.Entry) error {
	for _, e := range entries {
		doubt := s.newDoubt(e)
		if made := s.lookUp(ctx, doubt, snapshot.Transfers); made != nil && !snapshot.has(made.ID) {
			snapshot.Transfers = append(snapshot.Transfers, made)
		}
		current, err := s.c.api.Sender.Recall(ctx, e.Key)
		if err != nil {
			return err
		}
		isUnlisted := current.State == idem.Done && !snapshot.has(lookup.RecordID(current.Result))
		mayArrive := current.State == idem.InDoubt && !s.c.api.Sender.Abandoned(ctx, current)
		if isUnlisted || mayArrive {
			snapshot.Doubts = append(snapshot.Doubts, s.newDoubt(current))
		}
	}
	return nil
}

var errOnlyLooking = errors.New("a look-up sends nothing")

// lookUp settles a doubt as Ensure would before sending, and returns its transfer if
// there is one. If that fails the entry stays in doubt, which is safe.
func (s *TransferService) lookUp(ctx context.Context, doubt *TransferDoubt, all []*Transfer) *Transfer {
	isOurs := func(t *Transfer) bool { return t.ExternalID == doubt.ExternalID }
	listed := slices.DeleteFunc(slices.Clone(all), func(t *Transfer) bool { return !isOurs(t) })
	slices.SortFunc(listed, func(a, b *Transfer) int { return a.CreationDate.Compare(b.CreationDate) })
	// Without our label, nothing says that the body had the key's id, so its absence proves nothing.
	if doubt.ExternalID == "" || (doubt.Amount == nil && len(listed) == 0) {
		return nil
	}
	w, err := s.c.newCreate(transfersPath, nil, transferIdentity(doubt.ExternalID), []CallOption{WithRevision(doubt.Revision)})
	if err != nil {
		return nil
	}
	op := resource[Transfer](s.c).Lookup(w, func(t *Transfer) []Difference { return diff.Void(t.Status.void(), t.Status) }, isOurs)
	op.Find = func(context.Context, []int64) (lookup.Found[Transfer], error) {
		return lookup.Found[Transfer]{Same: listed}, nil
	}
	op.BeforeSend = func(context.Context) error { return errOnlyLooking }
	result, _ := op.Once(ctx)
	return result.Record
}
