package bulk

import (
	"context"
	"slices"
	"sync"
)

// plan finds what the server has, and ends the rows that are not to be sent.
func (u *upload) plan(ctx context.Context) {
	u.progress.begin(Planning, 0)
	u.groupBuyers()
	for i, row := range u.Rows {
		if _, annulled := slices.BinarySearch(u.annulled, i); annulled || u.isOpen(i) {
			u.wanted = append(u.wanted, wanted{row.Document, u.items[i].buyer, annulled})
			u.wantedRows = append(u.wantedRows, i)
		}
	}

	var resolving sync.WaitGroup
	resolving.Go(func() {
		dir := u.readDirectory(ctx, u.buyers)
		for _, b := range u.buyers {
			b.resolve(dir)
		}
	})
	u.snap = u.readSnapshot(ctx, u.wanted, len(u.buyers), resolving.Wait, u.opts.DryRun)
	u.mark = u.snap.takenAt
	resolving.Wait()
	if ctx.Err() != nil {
		return
	}

	for i := range u.open() {
		u.Rows[i].Account = u.items[i].buyer.account
	}
	u.match()
	for i := range u.open() {
		switch it := &u.items[i]; {
		case it.match != nil:
		case u.isOrphan(i):
			u.end(i, Rejected, noParent)
		case it.buyer.obstacle != nil:
			u.end(i, it.buyer.outcome, it.buyer.obstacle)
		case slices.ContainsFunc(it.buyer.taxIDAccounts, u.snap.isIncomplete):
			u.end(i, NotAttempted, unprovenAbsence)
		}
	}
}

// match ends the rows that are stored, except the notes whose parent is still to be compared.
func (u *upload) match() {
	for n, m := range matchRecords(u.wanted, u.snap.records) {
		i, d := u.wantedRows[n], u.wanted[n].doc
		switch {
		case u.wanted[n].annulled && m.annulledConflict() != nil:
			u.dispute(i, m.record, m.annulledConflict())
		case m.record == nil || !u.isOpen(i):
		case m.conflict() != nil:
			u.dispute(i, m.record, m.conflict())
		case d.Type.Sign() > 0 || d.ParentLegalNumber == "":
			u.compare(i, m.record, Unchanged)
		default:
			u.items[i].match = m.record
			u.Rows[i].Account = u.items[i].buyer.owned(m.record.accountID)
		}
	}
}

// dispute ends a row that needs a person because of a stored record.
func (u *upload) dispute(i int, r *record, reason *Reason) {
	u.Rows[i].ReceivableID, u.Rows[i].Account = r.id, u.items[i].buyer.owned(r.accountID)
	u.end(i, Conflict, reason)
}

// findDuplicates looks again after sending, since another writer may have stored a document meanwhile under another spelling.
func (u *upload) findDuplicates(ctx context.Context) {
	var created []wanted
	var createdRows []int
	for n, i := range u.wantedRows {
		if u.Rows[i].Outcome == Created {
			created, createdRows = append(created, u.wanted[n]), append(createdRows, i)
		}
	}
	if len(created) == 0 || ctx.Err() != nil {
		return
	}
	arrivals, incomplete := u.readArrivals(ctx, u.snap, accountsOf(created), len(created))
	u.snap.noteIncomplete(incomplete)
	if len(arrivals) > 0 {
		for n, m := range matchRecords(u.wanted, slices.Concat(u.snap.records, arrivals)) {
			if i := u.wantedRows[n]; m.duplicate != nil {
				u.dispute(i, m.record, m.conflict())
			}
		}
	}
	for _, i := range createdRows {
		if u.Rows[i].Outcome == Created && (ctx.Err() != nil || u.snap.isIncomplete(u.Rows[i].Account)) {
			u.end(i, Unknown, unchecked)
		}
	}
}
