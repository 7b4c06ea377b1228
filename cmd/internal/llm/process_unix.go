//go:build unix

package llm

import (
	"context"
	"os/exec"
	"syscall"
)

// The shell's statuses for a command that it cannot run or cannot find.
var cannotRunStatuses = []int{126, 127}

// ShellCommand has the system's shell run a command line.
func ShellCommand(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", line)
}

func cancelWholeGroup(cmd *exec.Cmd) {
	// A session of its own also means that a program which wants the terminal
	// fails at once; in a mere background group it would stop until the timeout.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
