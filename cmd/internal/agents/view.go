package agents

import (
	"bytes"
	"strings"

	"dedupe/segment"
)

// A View is what one agent is given when it starts in one folder.
type View struct {
	Agent  *Agent
	Folder string
	Files  []*File // in the order of loading, each import after its importer
}

// A File is one that the agent loads, may load, or could be expected to.
type File struct {
	Path   string // with symlinks followed, if it is markdown
	Folder string // the one whose instructions it is part of
	State  State
	Why    string
	Tokens int
	Depth  int // how many imports led to it
	Gap    Gap
	Doc    *segment.Document // nil unless it is markdown
	// End is how many bytes of Doc the agent reads: all, unless a limit cuts it off.
	End int
}

// A State says whether an agent gets a file.
type State uint8

// The states.
const (
	Loaded      State = iota
	Conditional       // a rule that waits for its trigger, or what that imports
	NotLoaded
	Unreadable // by dedupe; the agent may well load it
)

// A Gap is the set of an agent's surfaces that are not known to load a file.
type Gap uint8

const (
	inCLI Gap = 1 << iota
	inEditor
	inCloud
	unconfirmed // the vendor does not say, for any surface
)

func (g Gap) String() string {
	if g&unconfirmed != 0 {
		return "the vendor does not say if this loads"
	}
	var having []string
	for bit, name := range []string{"the CLI", "VS Code", "the cloud agent"} {
		if g&(1<<bit) == 0 {
			having = append(having, name)
		}
	}
	return "documented for " + strings.Join(having, " and ") + " only"
}

// Tokens adds up the files in a state.
func (v *View) Tokens(state State) (total int) {
	for _, f := range v.Files {
		if f.State == state {
			total += f.Tokens
		}
	}
	return total
}

// File returns the file at a real path if the agent loads it or may, or else nil.
func (v *View) File(path string) *File {
	for _, f := range v.Files {
		if f.Path == path && f.State <= Conditional {
			return f
		}
	}
	return nil
}

// Brings reports whether an agent that is given f is sure to be given other too, up to that byte.
func (f *File) Brings(other *File, end int) bool {
	return other != nil && end <= other.End && (other == f || other.State == Loaded && other.Gap&^f.Gap == 0)
}

// Tokens estimates what a text costs, at the usual four bytes each, whatever its line ends.
func Tokens(text []byte) int { return (len(text) - bytes.Count(text, []byte("\r\n")) + 3) / 4 }

// Reason is Why, with what the vendor leaves open.
func (f *File) Reason() string {
	if f.Gap == 0 || f.State > Conditional {
		return f.Why
	}
	return f.Why + "; " + f.Gap.String()
}
