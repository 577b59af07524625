package paging

import "context"

// Load reads the whole list afresh and returns its rows. The index keeps that
// reading, so that later searches read only the rows that were added since.
func (x *Index[T, S, K]) Load(ctx context.Context) ([]*T, error) {
	kept := &keptList[S, K]{rows: map[K][]*keptRow[S]{}, progress: newProgress(), started: x.source.Now()}
	var rows []*T
	err := x.source.read(ctx, kept.progress, true, func(row *T) bool {
		rows = append(rows, row)
		summary, keys := x.source.Summarize(row)
		kept.add(x.source.ID(row), summary, keys)
		return true
	})
	if err != nil {
		return nil, err
	}

	x.mu.Lock()
	defer x.mu.Unlock()
	x.size = kept.progress.total
	if x.size <= mostKept {
		x.kept = kept
	}
	return rows, nil
}
