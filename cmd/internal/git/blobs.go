package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"
	"sync"

	"dedupe/cmd/internal/textfile"
)

// A Blob is a version of a file. The zero value is no file.
type Blob struct {
	Hash string // empty for what only the work tree has
	Mode fs.FileMode
}

// parseBlob reads a mode and a hash as git prints them.
func parseBlob(mode, hash string) Blob {
	modes := map[string]fs.FileMode{"100644": 0o666, "100755": 0o777, "120000": fs.ModeSymlink, "160000": fs.ModeDir}
	if strings.Trim(hash, "0") == "" {
		hash = ""
	}
	return Blob{hash, modes[mode]}
}

// Regular returns the hash of a regular file, and is empty for anything else.
func (b Blob) Regular() string {
	if !b.Mode.IsRegular() {
		return ""
	}
	return b.Hash
}

// Blobs is one `git cat-file` that serves every request, started at the first. It is safe for concurrent use.
type Blobs struct {
	mu      sync.Mutex
	command func() *exec.Cmd
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

// Blobs returns a reader, which the caller must close.
func (r Repo) Blobs(ctx context.Context) *Blobs {
	return &Blobs{command: func() *exec.Cmd { return r.command(ctx, "cat-file", "--batch") }}
}

func (b *Blobs) start() error {
	b.cmd = b.command()
	in, inErr := b.cmd.StdinPipe()
	out, outErr := b.cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr, b.cmd.Start()); err != nil {
		return err
	}
	b.in, b.out = in, bufio.NewReaderSize(out, 64<<10)
	return nil
}

// ErrNoBlob is for a blob that git does not have.
var ErrNoBlob = errors.New("git cannot read blob")

// Read returns a blob of at most limit bytes.
func (b *Blobs) Read(hash string, limit int) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.in == nil {
		if err := b.start(); err != nil {
			return nil, err
		}
	}
	if _, err := fmt.Fprintln(b.in, hash); err != nil {
		return nil, err
	}
	header, err := b.out.ReadString('\n')
	if err != nil { // some versions of git quit at a blob that they may not fetch
		b.Close()
	}
	var size int
	if _, scanErr := fmt.Sscanf(header, hash+" blob %d", &size); err != nil || scanErr != nil {
		return nil, fmt.Errorf("%w %s; if this is a partial clone, fetch it whole", ErrNoBlob, hash)
	}
	if size > limit {
		_, err := b.out.Discard(size + 1)
		return nil, cmp.Or(err, textfile.TooLarge(limit))
	}
	data := make([]byte, size+1) // a newline follows
	_, err = io.ReadFull(b.out, data)
	return data[:size], err
}

// Close ends the process.
func (b *Blobs) Close() {
	if b.in != nil {
		_ = b.in.Close()
		_, _ = io.Copy(io.Discard, b.out)
		_ = b.cmd.Wait()
		b.in = nil
	}
}
