// Bench measures maxpay-go beside its alternatives, in one run, on loopback.
//
//	cd bench && go run . [section ...]
//
// With no argument it runs every section, which takes up to half an hour. It prints
// a Markdown table for each. docs/performance.md explains the method.
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"
)

var sections = []struct {
	name string
	run  func(*workshop)
}{
	{"call", benchCall},
	{"upload", benchUpload},
	{"customers", benchCustomers},
	{"sync", benchSync},
	{"limits", benchLimits},
	{"few", benchFewRows},
	{"pay", benchPay},
	{"connections", benchConnections},
	{"files", benchFiles},
	{"fixed", benchFixedWidth},
	{"list", benchList},
	{"export", benchExport},
	{"webhook", benchWebhook},
	{"fake", benchFake},
	{"payments", benchPayments},
	{"scale", benchScale},
}

func main() {
	log.SetFlags(0)
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	for _, arg := range os.Args[1:] {
		if !slices.Contains(names, arg) {
			log.Fatalf("no section %q; there are: %s", arg, strings.Join(names, ", "))
		}
	}

	w := newWorkshop()
	defer w.close()
	fmt.Printf("%s %s/%s, %d cores\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, s := range sections {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], s.name) {
			fmt.Printf("\n## %s\n\n", s.name)
			runtime.GC()
			s.run(w)
		}
	}
}

// A benchmark whose work failed or came out wrong has no figure to give, so it stops.

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func expect[T comparable](what string, got, want T) {
	if got != want {
		log.Panicf("%s: got %v, want %v", what, got, want)
	}
}

func header(columns ...string) {
	row("%s", strings.Join(columns, " | "))
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func row(format string, args ...any) { fmt.Printf("| "+format+" |\n", args...) }
