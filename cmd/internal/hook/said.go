package hook

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// IsNews reports whether something has not been said yet today, and notes in dir that it now has. If it cannot tell, it is news.
func IsNews(dir string, now time.Time, about ...string) bool {
	today := filepath.Join(dir, now.Format(time.DateOnly))
	days, _ := filepath.Glob(filepath.Join(dir, "????-??-??"))
	for _, day := range days {
		if day != today {
			_ = os.RemoveAll(day)
		}
	}
	_ = os.MkdirAll(today, 0o700)
	err := os.Mkdir(filepath.Join(today, fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", about)))), 0o700)
	return !errors.Is(err, fs.ErrExist)
}
