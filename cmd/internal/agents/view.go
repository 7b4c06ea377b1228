package agents

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"dedupe/segment"
)

// A View is what one agent is given when it starts in one folder.
type View struct {
	Agent  *Agent
	Folder string
	Files  []*File   // in the order of loading, each import after its importer
	Skills []Listing // that it lists for the model to choose from
	// Problems are sentences about settings that could not be read.
	Problems []string

	byPath map[string]*File
}

// A File is one that the agent loads, may load, or could be expected to.
type File struct {
	Path   string // with symlinks followed, if it is markdown
	Folder string // the one whose instructions it is part of
	State  State
	Why    string
	Tokens int
	// Condition is what a Conditional file waits for.
	Condition string
	Depth     int // how many imports led to it
	Gap       Gap
	// Doubt is the surfaces that may load it and cannot be relied on to, and OnlyIf says why.
	Doubt  Gap
	OnlyIf string
	Again  int               // how many more times it is sent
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

// A Gap is a set of an agent's surfaces: of a file, those that are not known to load it.
type Gap uint8

const (
	inCLI Gap = 1 << iota
	inEditor
	inCloud
	inReview
	inChat

	onlyCLI = inEditor | inCloud | inReview | inChat
	// AnySurface has every surface of any agent, and the one of an agent that has no others.
	AnySurface = onlyCLI | inCLI
)

// Names lists the surfaces in words.
func (g Gap) Names() string {
	var names []string
	for bit, name := range []string{"the CLI", "VS Code", "the cloud agent", "code review", "chat on github.com"} {
		if g&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return english.WordSeries(names, "and")
}

// Tokens adds up the files in a state.
func (v *View) Tokens(state State) (total int) {
	for _, f := range v.Files {
		if f.State == state {
			total += f.Tokens * (1 + f.Again)
		}
	}
	return total
}

// File returns the file at a real path if the agent loads it or may, or else nil.
func (v *View) File(path string) *File {
	if f := v.byPath[path]; f != nil && f.State <= Conditional {
		return f
	}
	return nil
}

// Surfaces returns those that may load the file.
func (f *File) Surfaces() Gap { return AnySurface &^ f.Gap }

// StandsFor returns the surfaces on which an agent is given f whenever it was given
// another, which may be of another version of the tree. With sure, it leaves out those in doubt.
func (f *File) StandsFor(other *File, sure bool) Gap {
	if f.State != Loaded && (other.State == Loaded || !isWider(f.Condition, other.Condition)) {
		return 0
	}
	doubt := f.Doubt
	switch {
	case !sure:
		doubt = 0
	case f.Path == other.Path:
		doubt &^= other.Doubt
	case f.OnlyIf == IfApproved && f.Folder == other.Folder && IsRootFile(f.Path) && IsRootFile(other.Path):
		doubt = 0 // the vendor advises this import
	}
	return f.Surfaces() &^ doubt
}

// Brings reports whether an agent that is given f is sure to be given other too, up to that byte.
func (f *File) Brings(other *File, end int) bool {
	if other == nil || end > other.End || other.Path != f.Path && other.State != Loaded {
		return false
	}
	return f.Surfaces()&^other.StandsFor(f, true) == 0
}

func (f *File) doubt(surfaces Gap, onlyIf string) {
	if onlyIf != "" {
		f.Doubt, f.OnlyIf = f.Doubt|surfaces, cmp.Or(f.OnlyIf, onlyIf)
	}
}

// Tokens estimates what a text costs, at the usual four bytes each, whatever its line ends.
func Tokens(text []byte) int { return (len(text) - bytes.Count(text, []byte("\r\n")) + 3) / 4 }

// Reason is Why, with where and on what condition that holds.
func (f *File) Reason() string {
	reason := f.Why
	if f.State > Conditional {
		return reason
	}
	if f.Again > 0 {
		reason += fmt.Sprintf("; sent %d times, since it is imported again", 1+f.Again)
	}
	if f.Gap != 0 {
		reason += "; in " + f.Surfaces().Names() + " only"
	}
	if f.OnlyIf != "" {
		reason += "; " + f.OnlyIf
	}
	return reason
}
