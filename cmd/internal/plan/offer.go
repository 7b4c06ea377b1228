package plan

import (
	"errors"
	"slices"

	"dedupe/cmd/internal/proof"
)

// An Action is the edit on offer for a finding.
type Action struct {
	Kind          Kind   `json:"kind"`
	Home          string `json:"home,omitempty"` // the file that keeps the text
	CopiesRemoved int    `json:"copies_removed"`
	// TokensSaved estimates what leaves always-loaded context. Text that an
	// agent is still sent, or is told to open, saves nothing.
	TokensSaved int            `json:"tokens_saved"`
	Agents      []proof.Tokens `json:"agents,omitempty"` // for a drop or an import
	Summary     string         `json:"summary"`          // one sentence
	Notes       []string       `json:"notes,omitempty"`  // what an agent will gain, lose or have to open
	// Changes are the rules that some reader is no longer given as they were.
	Changes []proof.Change `json:"changes,omitempty"`
}

// A Kind is a kind of edit.
type Kind string

const (
	Extract Kind = "extract"
	Point   Kind = "point"
	Drop    Kind = "drop"
	Hoist   Kind = "hoist"
	Import  Kind = "import"
	Sync    Kind = "sync"
)

// An Obstacle is a reason why a finding, or one of its sites, cannot be edited.
type Obstacle struct {
	Code    Code   `json:"code"`
	Why     string `json:"why"`     // one sentence
	Instead string `json:"instead"` // one sentence: what the operator can do
}

// An Offer is what can be done about one finding.
type Offer struct {
	Action  *Action // nil when there is none or it is blocked
	Blocked []Code  // the codes that block the whole finding; never nil
	// Obstacles has one entry for each code in Blocked or SiteBlocked.
	Obstacles []Obstacle
	// SiteBlocked is parallel to the finding's sites, or nil. When only some
	// sites are blocked, Action covers the rest and Blocked is empty.
	SiteBlocked [][]Code
}

// NeedsHome reports whether naming a home would lift all that blocks the finding.
func (o Offer) NeedsHome() bool { return slices.Equal(o.Blocked, []Code{codeInstallUnit}) }

// A Choice is what the operator said when approving a finding. It is stored.
type Choice struct {
	// Home is a root-relative folder for the shared file. It lifts the
	// install-unit guard and no other.
	Home string `json:"home,omitempty"`
	// Name is what to call the shared file, with or without ".md".
	Name string `json:"name,omitempty"`
	// SyncPath and SyncLine name any line of the copy that is right.
	SyncPath string `json:"sync_path,omitempty"`
	SyncLine int    `json:"sync_line,omitempty"`
	// Merged is text that the operator wrote, in place of SyncPath.
	Merged string `json:"merged,omitempty"`
}

var (
	// ErrBlocked means that a guard stops the edit, or that the finding has none.
	ErrBlocked = errors.New("blocked")
	// ErrBadChoice means an unknown id, a bad home, or a sync choice that is no site.
	ErrBadChoice = errors.New("bad choice")
)
