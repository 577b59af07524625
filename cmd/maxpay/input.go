package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// input is a job's FILE: content if it has some, or else the file with that name.
type input struct {
	name    string
	content io.Reader
}

// inputAt takes - for standard input.
func (a *app) inputAt(path string) input {
	if path == "-" {
		return input{"standard input", a.stdin}
	}
	return input{name: path}
}

// is reports whether the input is that very file, under any name.
func (in input) is(other fs.FileInfo) bool {
	var info fs.FileInfo
	if f, ok := in.content.(*os.File); ok {
		info, _ = f.Stat()
	} else if in.content == nil {
		info, _ = os.Stat(in.name)
	}
	return os.SameFile(info, other)
}

// read gives the content to parse. It gives up when the context ends, since a pipe may never end.
func (in input) read(ctx context.Context, parse func(io.Reader) error) error {
	done := make(chan error, 1)
	go func() { done <- in.parseWith(parse) }()
	select {
	case <-ctx.Done():
		return fmt.Errorf("%w while reading %s; nothing was sent", stopped(ctx), in.name)
	case err := <-done:
		if err != nil {
			return fmt.Errorf("%s: %s", in.name, withFlags(withoutPath(err).Error()))
		}
		return nil
	}
}

func (in input) parseWith(parse func(io.Reader) error) error {
	if in.content != nil {
		return parse(in.content)
	}
	f, err := os.Open(in.name)
	if err != nil {
		return err
	}
	defer f.Close()
	return parse(f)
}

// withoutPath is for a message that names the file already.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
