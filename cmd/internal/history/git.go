package history

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// A repository runs git commands that only read. They are all plumbing, which
// takes no pager, external diff, text conversion or signature check from the
// configuration.
type repository struct {
	root     string
	settings []string // keys to be emptied
}

func (r repository) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor="}, args...)...)
	cmd.Dir = r.root
	// A hook's variables would point git at another repository than root's.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_DIR=") || strings.HasPrefix(v, "GIT_WORK_TREE=") || strings.HasPrefix(v, "GIT_INDEX_FILE=")
	})
	// Allowing no protocol keeps a partial clone from fetching.
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	if len(r.settings) > 0 {
		first, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
		for i, key := range r.settings {
			cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", first+i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", first+i))
		}
		cmd.Env = append(cmd.Env, fmt.Sprint("GIT_CONFIG_COUNT=", first+len(r.settings)))
	}
	return cmd
}

func (r repository) run(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := r.command(ctx, args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("git %s said %q", args[0], strings.TrimSpace(string(exit.Stderr)))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

func (r repository) shallow(ctx context.Context) (bool, error) {
	out, err := r.run(ctx, "", "rev-parse", "--is-shallow-repository")
	return out == "true", err
}

// items splits the output of a command run with -z.
func items(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// A blobReader is one `git cat-file` that serves every request.
type blobReader struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func (r repository) blobs(ctx context.Context) (*blobReader, error) {
	cmd := r.command(ctx, "cat-file", "--batch")
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &blobReader{cmd, in, bufio.NewReader(out)}, cmd.Start()
}

func (b *blobReader) read(hash string) ([]byte, error) {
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
	if size > maxFileSize {
		_, err := b.out.Discard(size + 1)
		return nil, errors.Join(errTooLarge, err)
	}
	data := make([]byte, size+1) // a newline follows
	_, err = io.ReadFull(b.out, data)
	return data[:size], err
}

func (b *blobReader) close() {
	_ = b.in.Close()
	_, _ = io.Copy(io.Discard, b.out)
	_ = b.cmd.Wait()
}
