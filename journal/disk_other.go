//go:build !unix

package journal

import (
	"io/fs"
	"os"
)

// Windows has no chown, and cannot sync a folder.

func keepOwner(*os.File, fs.FileInfo) {}

func syncFolder(*os.Root, string) error { return nil }
