package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
)

// Blobs is one `git cat-file` that serves every request.
type Blobs struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// Blobs starts a reader, which the caller must close.
func (r Repo) Blobs(ctx context.Context) (*Blobs, error) {
	cmd := r.command(ctx, "cat-file", "--batch")
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &Blobs{cmd, in, bufio.NewReader(out)}, cmd.Start()
}

// Read returns a blob of at most limit bytes.
func (b *Blobs) Read(hash string, limit int) ([]byte, error) {
	if _, err := fmt.Fprintln(b.in, hash); err != nil {
		return nil, err
	}
	header, err := b.out.ReadString('\n')
	if err != nil {
		return nil, err
	}
	var size int
	if _, err := fmt.Sscanf(header, hash+" blob %d", &size); err != nil {
		return nil, fmt.Errorf("git cat-file said %q", header)
	}
	if size > limit {
		_, err := b.out.Discard(size + 1)
		return nil, errors.Join(fmt.Errorf("larger than %d MiB", limit>>20), err)
	}
	data := make([]byte, size+1) // a newline follows
	_, err = io.ReadFull(b.out, data)
	return data[:size], err
}

// Close ends the process.
func (b *Blobs) Close() {
	_ = b.in.Close()
	_, _ = io.Copy(io.Discard, b.out)
	_ = b.cmd.Wait()
}
