package bulk

import "sync"

// Stage is a part of an upload.
type Stage string

// The stages, in order. One with nothing to do is not reported.
const (
	// Planning counts stored receivables read. Its total is 0 while unknown.
	Planning Stage = "planning"
	// Changing counts the rows whose records a sync has changed. Payments are a second such stage, after Sending.
	Changing Stage = "changing"
	// Accounts counts accounts created.
	Accounts Stage = "accounts"
	// Sending counts documents.
	Sending Stage = "sending"
)

// Progress is how far a stage has come.
type Progress struct {
	Stage       Stage
	Done, Total int
}

// progressReporter calls [Options.Progress], never twice at once.
type progressReporter struct {
	show    func(Progress)
	mu      sync.Mutex
	current Progress
}

func (p *progressReporter) begin(stage Stage, total int) {
	p.current = Progress{Stage: stage, Total: total}
	p.advance(0)
}

func (p *progressReporter) advance(n int) {
	if p.show == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current.Done += n
	shown := p.current
	if shown.Total > 0 {
		shown.Done = min(shown.Done, shown.Total)
	}
	p.show(shown)
}
