// Maxpay checks and uploads a file of invoices to Max Pay, each exactly once.
// It also serves a fake Max Pay on loopback, and settles a journal's entries.
//
//	maxpay upload --demo
//	maxpay check ventas.csv
//	maxpay upload ventas.csv --report carga.xlsx
//
// See maxpay --help, or docs/cli.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	os.Exit(run(untilSignal(), os.Args[1:], os.Getenv, os.Stdin, os.Stdout, os.Stderr))
}

var errInterrupted = errors.New("interrupted")

// untilSignal returns a context that ends at the first signal. A Ctrl-C after
// that ends the process. A SIGTERM does not, since timeout(1) sends two at once.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		first := <-signals
		cancel(errInterrupted)
		if first == os.Interrupt {
			// Standard error may be blocked, and the next signal must still be heard.
			go fmt.Fprintln(os.Stderr, "\nmaxpay: stopping; Ctrl-C again exits at once")
		}
		for next := range signals {
			if next == os.Interrupt {
				os.Exit(statusAgain)
			}
		}
	}()
	return ctx
}
