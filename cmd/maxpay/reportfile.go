package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/maxpaygo/maxpay-go/report"
)

// reportFile is a place where a report can be written.
type reportFile struct {
	path   string
	format report.Format
	// previous is the file that will be replaced, if there is one.
	previous fs.FileInfo
}

// prepareReport finds out now what would otherwise fail after the job. It returns nil for no path.
func prepareReport(path string, in input) (*reportFile, error) {
	if path == "" {
		return nil, nil
	}
	format, err := report.FormatOf(path)
	if err != nil {
		return nil, fmt.Errorf("--%w", err)
	}
	r := &reportFile{path: path, format: format}
	if err := r.checkWritable(in); err != nil {
		return nil, fmt.Errorf("--report: cannot write %s: %w", path, withoutPath(err))
	}
	return r, nil
}

func (r *reportFile) checkWritable(in input) (err error) {
	r.previous, err = os.Stat(r.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case in.is(r.previous):
		return errors.New("it is the file being uploaded; choose another name")
	case !r.previous.Mode().IsRegular():
		return errors.New("it is not a regular file")
	default:
		// Renaming would replace a link, and would not ask whether the file is read-only.
		r.path, err = filepath.EvalSymlinks(r.path)
		if err != nil {
			return err
		}
		f, err := os.OpenFile(r.path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		f.Close()
	}
	f, err := r.createTemporary()
	if err != nil {
		return err
	}
	return cmp.Or(f.Close(), os.Remove(f.Name()))
}

// createTemporary follows the umask, as os.CreateTemp does not: the ERP may read the report as another user.
func (r *reportFile) createTemporary() (*os.File, error) {
	mode := fs.FileMode(0o666)
	if r.previous != nil {
		mode = r.previous.Mode().Perm()
	}
	dir, _ := filepath.Split(r.path)
	return os.OpenFile(dir+".maxpay-"+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

// write leaves at the path either the whole report or what was there before.
func (r *reportFile) write(res result) error {
	f, err := r.createTemporary()
	if err != nil {
		return withoutPath(err)
	}
	defer os.Remove(f.Name())
	if r.previous != nil {
		_ = f.Chmod(r.previous.Mode().Perm()) // the umask may have narrowed it; some disks have no modes
	}
	if err := cmp.Or(res.writeReport(f, r.format), f.Sync(), f.Close()); err != nil {
		return withoutPath(err)
	}
	return os.Rename(f.Name(), r.path)
}
