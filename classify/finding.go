package classify

// A Verdict says what should become of a set of copies. The verdict-taxonomy
// document of package references defines each one.
type Verdict string

// The five verdicts.
const (
	Extract           Verdict = "EXTRACT"
	KeepPlacement     Verdict = "KEEP-placement"
	KeepReinforcement Verdict = "KEEP-reinforcement"
	KeepContextual    Verdict = "KEEP-contextual"
	ReconcileDrifted  Verdict = "RECONCILE-drifted"
)

// A Source says who gave a verdict.
type Source = string

// The sources of a verdict.
const (
	SourceRules    Source = "rules"
	SourceModel    Source = "classifier"
	SourceSafety   Source = "mechanical_floor"
	SourceTemplate Source = "structural_template"
	SourceCoerced  Source = "coerced" // the model's reply was invalid or unsure
	SourceUnjudged Source = "unjudged"
)

// A Kind says what a finding is about, and so what its variants are.
type Kind uint8

// The kinds of finding.
const (
	// Copies are one passage. Each variant is a wording of it.
	Copies Kind = iota
	// RootFiles is all that a file which can import shares with another agent's root file, such as the
	// AGENTS.md beside it. Each variant is a different text, with a site in that file and then one in the importer.
	RootFiles
	// SingleRules are those, however short, that one file repeats or contradicts from the files loaded with it.
	// Each variant is a different rule, with the site that stays and then the one that goes.
	SingleRules
)

// A StoredKind is a [Kind] in the two keys that artifacts and JSON reports have for it.
type StoredKind struct {
	NotCopies bool `json:"sibling,omitempty"`
	Rules     bool `json:"single_rules,omitempty"`
}

// Stored is the inverse of [StoredKind.Kind].
func (k Kind) Stored() StoredKind { return StoredKind{k != Copies, k == SingleRules} }

// Kind returns what a finding is about.
func (s StoredKind) Kind() Kind {
	switch {
	case s.Rules:
		return SingleRules
	case s.NotCopies:
		return RootFiles
	}
	return Copies
}

// A Finding is a family's anchor and the variants that got one verdict against it.
type Finding struct {
	ID              string  `json:"id"`     // independent of line numbers and of where the clone lives
	Family          string  `json:"family"` // shared by the findings that have the same anchor
	Verdict         Verdict `json:"verdict"`
	Source          Source  `json:"source"`
	Confidence      string  `json:"confidence"`       // "high", "medium" or "low"
	InlineMandatory bool    `json:"inline_mandatory"` // the text must not go behind a link
	Drift           bool    `json:"drift"`            // the copies disagree, whatever the verdict
	// Evidence lists the reasons to suspect drift, and Missed the commits among
	// them. Both stay when a model overrules them.
	Evidence []EvidenceKind `json:"evidence,omitempty"`
	Missed   []Miss         `json:"missed,omitempty"`
	// Differs means there is evidence of drift between the texts, though a
	// model gave another verdict.
	Differs bool `json:"differs,omitempty"`
	// NearlyIdentical means that some variant, though it shows no drift, is all but the same as the anchor.
	NearlyIdentical bool `json:"nearly_identical,omitempty"`
	StoredKind
	Rationale          string `json:"rationale"`
	CounterfactualLoss string `json:"counterfactual_loss"`
	Model              string `json:"model,omitempty"` // set, with PromptVersion, when a model was asked
	PromptVersion      string `json:"prompt_version,omitempty"`
	// Draft is the model's wording for all the copies, if one was asked for and is fit to use.
	Draft *Draft `json:"draft,omitempty"`
	Sites []Site `json:"sites"` // by variant, then path, then line; they never overlap
}

// OnlyMissed reports whether the finding would not be there without the evidence of a commit.
func (f Finding) OnlyMissed() bool {
	return len(f.Evidence) == 1 && f.Evidence[0] == EvidenceCommit
}

// A Site is one copy: a run of whole [segment.Part] values of one file.
//
// A site within one block leaves out the block's heading and tag lines. One
// that spans blocks holds the headings and tags inside it, and its first
// heading if every copy has the same.
type Site struct {
	BlockID      string   `json:"finding_id"` // of the block where the site starts
	Path         string   `json:"path"`
	StartLine    int      `json:"start_line"` // 1-based, inclusive
	EndLine      int      `json:"end_line"`
	Variant      int      `json:"variant"` // equal for identical text; 0 is the anchor
	HeadingChain []string `json:"heading_chain"`
	Protected    bool     `json:"inline_mandatory"` // it carries a safety marker, or lies in a block or tag that does
	Start        int      `json:"start_byte"`       // offsets in segment.Document.Source
	End          int      `json:"end_byte"`
}

// Variants returns the sites of f by variant, the anchor first.
func (f Finding) Variants() [][]Site {
	var variants [][]Site
	start := 0
	for i, s := range f.Sites {
		if i+1 == len(f.Sites) || f.Sites[i+1].Variant != s.Variant {
			variants = append(variants, f.Sites[start:i+1])
			start = i + 1
		}
	}
	return variants
}
