package llm

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

// cmd.exe's status for a command that it cannot find.
var cannotRunStatuses = []int{9009}

func systemProgram(name string) string {
	return filepath.Join(os.Getenv("SystemRoot"), "System32", name)
}

// ShellCommand has the system's shell run a command line.
func ShellCommand(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, systemProgram("cmd.exe"))
	// cmd.exe does not undo the quoting that Go gives arguments.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}

func cancelWholeGroup(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		return exec.Command(systemProgram("taskkill.exe"), "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}
