package plan

import (
	"errors"

	"dedupe/cmd/internal/proof"
)

// An Action is the edit on offer for a finding.
type Action struct {
	Kind          Kind   `json:"kind"`
	Home          string `json:"home,omitempty"`    // the file that keeps the text
	Drafted       bool   `json:"drafted,omitempty"` // the words are a model's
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
	Link    Kind = "link"
	Share   Kind = "share"
	Sync    Kind = "sync"
	Reword  Kind = "reword" // a draft that stays in each copy
)

// A Way is how the other copies get the owner's text.
type Way string

const (
	AsDrop    Way = "drop"
	AsImport  Way = "import"
	AsLink    Way = "link"
	AsPointer Way = "pointer"
	AsShare   Way = "share"
)

// AllWays are in the order in which they are tried.
var AllWays = []Way{AsDrop, AsImport, AsLink, AsPointer, AsShare}

// An Obstacle is a reason why a finding, or one of its sites, cannot be edited.
type Obstacle struct {
	Code    Code   `json:"code"`
	Why     string `json:"why"`     // one sentence
	Instead string `json:"instead"` // one sentence: what the operator can do
}

// An Offer is what can be done about one finding.
type Offer struct {
	Action  *Action // nil when there is none or it is blocked
	Blocked []Code  // why no text can be removed; never nil
	// Obstacles has one entry for each code in Blocked or SiteBlocked.
	Obstacles []Obstacle
	// SiteBlocked is parallel to the finding's sites, or nil. When only some
	// sites are blocked, Action covers the rest and Blocked is empty.
	SiteBlocked [][]Code
	// Declared is set if the config ties the copies to one source: all of them or, if they have drifted, two that differ.
	Declared bool
	// CoveredBy is the finding whose offer does all that this one's would.
	CoveredBy string
}

// A Choice is what the operator said when approving a finding. It is stored.
type Choice struct {
	Way Way `json:"as,omitempty"`
	// Owner is the file whose wording wins.
	Owner string `json:"owner,omitempty"`
	// Home is a root-relative folder for the shared file. Without a way, it implies a pointer.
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
