// Package tempfile holds users' data on disk without leaving it behind.
package tempfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"runtime"
)

// Create returns a file that the system removes when it is closed, even by a kill.
func Create() (*os.File, error) {
	if runtime.GOOS == "windows" {
		const deleteOnClose = 0x04000000 // FILE_FLAG_DELETE_ON_CLOSE
		return os.OpenFile(filepath.Join(os.TempDir(), "maxpay-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL|deleteOnClose, 0o600)
	}
	f, err := os.CreateTemp("", "maxpay-")
	if err != nil {
		return nil, err
	}
	return f, os.Remove(f.Name())
}
