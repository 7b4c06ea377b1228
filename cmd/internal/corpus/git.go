package corpus

import (
	"os"
	"os/exec"
	"slices"
	"strings"
)

// git runs a read-only git command at the root.
func (r Root) git(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "core.fsmonitor=false", "--no-optional-locks"}, args...)...)
	cmd.Dir = r.Dir
	// A git hook sets these for its own repository, which need not be this one.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return OneOf(name, "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
	})
	out, err := cmd.Output()
	return string(out), err
}

// gitFiles lists what git tracks or would offer to add. It includes deleted
// files, and a submodule or nested repository as one path.
func (r Root) gitFiles(opts Options) ([]string, error) {
	args := []string{"ls-files", "-z", "--cached", "--others"}
	if opts.IncludeGitignored {
		args = append(args, "--exclude=node_modules/")
	} else {
		args = append(args, "--exclude-standard")
	}
	out, err := r.git(args...)
	if err != nil {
		return nil, err
	}
	var paths []string
	for p := range strings.SplitSeq(out, "\x00") {
		if p != "" {
			paths = append(paths, strings.TrimSuffix(p, "/"))
		}
	}
	return paths, nil
}
