package llm

import (
	"bytes"
	"context"
	"os/exec"
	"strings"
	"time"
)

// maxOutputBytes has room for a reply that a CLI escapes and prints twice.
const maxOutputBytes = 8 * maxReplyBytes

// An outcome is what a program that ran to its end left behind.
type outcome struct {
	stdout, stderr string
	status         int // -1 if a signal ended it
}

// run feeds stdin to the program that prepare describes. The program dies,
// with everything that it started, when ctx ends, when its output passes the
// limit and when this process ends in any way.
func run(ctx context.Context, stdin string, prepare func(context.Context) *exec.Cmd) (outcome, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	stdout, stderr := &boundedBuffer{onFull: stop}, &boundedBuffer{onFull: func() {}}
	cmd := prepare(running)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), stdout, stderr
	// A daemon that the program left behind may hold its pipes for ever.
	cmd.WaitDelay = time.Second
	err := runTethered(cmd)
	switch {
	case stdout.full:
		return outcome{}, errOversized
	case err != nil && ctx.Err() != nil:
		return outcome{}, ctx.Err()
	case cmd.ProcessState == nil:
		return outcome{}, permanentError{"cannot start the program: " + err.Error(), "check that it runs from a terminal"}
	}
	return outcome{stdout.data.String(), stderr.data.String(), cmd.ProcessState.ExitCode()}, nil
}

// A boundedBuffer drops whatever comes after maxOutputBytes.
type boundedBuffer struct {
	data   bytes.Buffer
	full   bool
	onFull func()
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.full || b.data.Len()+len(p) > maxOutputBytes {
		b.full = true
		b.onFull()
		return len(p), nil
	}
	return b.data.Write(p)
}
