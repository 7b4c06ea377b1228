//go:build unix

package llm

import (
	"context"
	"fmt"
	"os/exec"
	"syscall"
)

// The shell's statuses for a command that it cannot run or cannot find.
var cannotRunStatuses = []int{126, 127}

// ShellCommand has the system's shell run a command line.
func ShellCommand(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", line)
}

// watchdogScript reads a process group's id, and kills that group when its
// input closes. The system closes it even if this process is killed outright.
const watchdogScript = `read -r group && { read -r _; kill -s KILL -- "-$group"; }`

// runTethered is cmd.Run, but nothing in the program's process group outlives
// the call or this process.
func runTethered(cmd *exec.Cmd) error {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript)
	// In a session of its own it is spared the signals that end this process's group.
	watchdog.SysProcAttr, watchdog.Env = &syscall.SysProcAttr{Setsid: true}, []string{}
	tether, err := watchdog.StdinPipe()
	if err != nil {
		return err
	}
	if err := watchdog.Start(); err != nil {
		return err
	}
	defer func() {
		tether.Close()
		_ = watchdog.Wait() // it fails when there was nothing left to kill
	}()

	// A session of its own also means that a program which wants the terminal
	// fails at once; in a mere background group it would stop until the timeout.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return err
	}
	fmt.Fprintln(tether, cmd.Process.Pid)
	return cmd.Wait()
}
