//go:build unix

package journal

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// keepOwner stops a run as root from taking over a user's file. Others may lack
// the right, and then own the file as they would after a git checkout.
func keepOwner(temp *os.File, original fs.FileInfo) {
	if stat, ok := original.Sys().(*syscall.Stat_t); ok {
		_ = temp.Chown(int(stat.Uid), int(stat.Gid))
	}
}

func syncFolder(root *os.Root, name string) error {
	folder, err := root.Open(name)
	if err != nil {
		return err
	}
	defer folder.Close()
	err = step("sync folder", folder.Sync)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) { // some mounts cannot
		return nil
	}
	return err
}
