package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/maxpaygo/maxpay-go/bulk"
)

// The stages before and after those of package bulk.
const (
	reading   bulk.Stage = "reading"
	reporting bulk.Stage = "writing the report"
)

// progress draws a bar for each stage, and nothing unless it has a terminal.
type progress struct {
	terminal io.Writer
	stage    bulk.Stage
	bar      *progressbar.ProgressBar
}

func newProgress(stderr io.Writer) progress {
	if f, ok := stderr.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return progress{terminal: f}
	}
	return progress{}
}

func (p *progress) show(now bulk.Progress) {
	if p.terminal == nil {
		return
	}
	if now.Stage != p.stage {
		p.clear()
		p.stage, p.bar = now.Stage, p.newBar(now)
	}
	_ = p.bar.Set(now.Done) // a bar that cannot be drawn is no reason to stop
}

func (p *progress) newBar(now bulk.Progress) *progressbar.ProgressBar {
	options := []progressbar.Option{
		progressbar.OptionSetWriter(p.terminal),
		progressbar.OptionSetDescription(string(now.Stage)),
		progressbar.OptionSetWidth(25),
		progressbar.OptionThrottle(100 * time.Millisecond),
		progressbar.OptionSetRenderBlankState(true),
		// With an interval, a goroutine would draw the spinner over the summary.
		progressbar.OptionSetSpinnerChangeInterval(0),
	}
	if now.Stage != reading && now.Stage != reporting {
		options = append(options, progressbar.OptionShowCount())
	}
	if now.Total == 0 {
		return progressbar.NewOptions(-1, append(options, progressbar.OptionSetElapsedTime(false))...)
	}
	return progressbar.NewOptions(now.Total, options...)
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.stage, p.bar = "", nil
	}
}
