package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Code is the kind of guard that blocks an edit.
type Code string

const (
	codeInstallUnit  Code = "install-unit"
	codeAlwaysLoaded Code = "always-loaded"
	codePlaceholder  Code = "placeholder"
	codeStructure    Code = "structure"
	codeLink         Code = "link"
	codeGenerated    Code = "generated"
	codeMirror       Code = "mirror"
	codeDiffers      Code = "differs"
	codeTooShort     Code = "too-short"
	codeOverlap      Code = "overlap"
)

// Join lists codes with commas.
func Join(codes []Code) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(codes), "[]"), " ", ", ")
}

var codeOrder = []Code{
	codeInstallUnit, codeAlwaysLoaded, codePlaceholder, codeStructure, codeLink,
	codeGenerated, codeMirror, codeDiffers, codeTooShort, codeOverlap,
}

// A guard is one reason not to edit. Its sentences may name {file}, {site} and {detail}.
type guard Obstacle

const (
	keepAndWatch = "Keep the copies: edit one, and dedupe sync keeps the others in step."
	editByHand   = "Make this edit by hand, or keep the copies."
)

var (
	shipsAlone = &guard{codeInstallUnit,
		"{detail} can be installed without the other copies, so a link out of it would break.",
		"Keep the copies, and dedupe sync keeps them in step; or, if they always ship together, list their folder under ships_together in .dedupe.toml or approve with --home DIR."}
	noPlaceForHome = &guard{codeInstallUnit,
		"A shared file inside {detail} would be git-ignored or be loaded as an agent, command or rule.",
		"Approve with --home DIR to name a folder for it."}

	noPluginRoot = &guard{codeInstallUnit,
		"{file} is not told where it is installed, and its extension has no variable that says so.", keepAndWatch}

	staysLoaded = &guard{codeAlwaysLoaded,
		"Agents are given {file} without asking, and might not open a link from it.", keepAndWatch}
	protectedText = &guard{codeAlwaysLoaded,
		"The text at {site} is a safety rule, which never goes behind a link.", keepAndWatch}
	stressed = &guard{codeAlwaysLoaded,
		"The text at {site} is stressed with {detail}, and agents often skip what is behind a link.", keepAndWatch}
	pasted = &guard{codeAlwaysLoaded,
		"{file} is pasted into a prompt as it stands, where a link may lead nowhere.", keepAndWatch}
	cannotRead = &guard{codeAlwaysLoaded,
		"The agent in {file} has no tool that reads files, so it could not follow a link.",
		"Keep its copy, or add a file-reading tool to its tools."}
	readerLeftOut = &guard{codeAlwaysLoaded,
		"The text at {site} must stay, because {detail}.",
		"Keep the copies, or have that agent load both; dedupe context shows what each one loads."}
	overridesAgain = &guard{codeAlwaysLoaded,
		"The text at {site} overrides {detail}, which would win without it.", keepAndWatch}
	otherSubject = &guard{codeAlwaysLoaded,
		"The copy at {detail} stands under a heading or lead-in that may not cover {site}.",
		"Move one copy under a heading that covers both and delete the other, or keep the copies."}
	chainTooLong = &guard{codeAlwaysLoaded,
		"The AGENTS.md files down to {detail} would pass 32 KiB, where Codex stops reading.",
		"Shorten those files first, or keep the copies."}
	importNotRead = &guard{codeAlwaysLoaded,
		"{file} is also read as {detail}, where an import would not work.", keepAndWatch}
	importsBack = &guard{codeAlwaysLoaded,
		"{detail} imports {file}, so an import the other way would be a loop.",
		"Remove that import first, or delete the repeated text by hand."}
	loadedApart = &guard{codeAlwaysLoaded,
		"An agent that reads {file} is not sure to have been given {detail}.",
		"Apply the edit for the other copies, then analyze again."}

	worksInPlace = &guard{codePlaceholder,
		"The text at {site} holds {detail}, which is filled in only where it stands.", keepAndWatch}

	outOfDate = &guard{codeStructure,
		"{file} no longer matches the finding.", "Run dedupe setup and dedupe analyze again."}
	malformed = &guard{codeStructure,
		"{file} is malformed at line {detail}.", "Repair the file, then analyze again."}
	notUTF8 = &guard{codeStructure,
		"{file} is not UTF-8, so it cannot be rewritten byte for byte.", "Save it as UTF-8, then analyze again."}
	splitsTag = &guard{codeStructure,
		"The text at {site} opens or closes a tag, template block, admonition or region without the other end.", editByHand}
	splitsList = &guard{codeStructure,
		"The text at {site} is only part of a list.", editByHand}
	leadInDangles = &guard{codeStructure,
		"The text at {site} belongs to the sentence before it, which would be left dangling.", editByHand}
	introducesRest = &guard{codeStructure,
		"The text at {site} introduces what follows it.", editByHand}
	noHeadingToLink = &guard{codeStructure,
		"No copy in {file} is a whole section, so there is no heading to link to.",
		"Give one copy a heading of its own, then analyze again."}
	usedAsIs = &guard{codeStructure,
		"{file} is a template, example, README or page of a site, which is used as it stands.", keepAndWatch}
	partOfExample = &guard{codeStructure,
		"The text at {site} is part of an example, which a link would change.", keepAndWatch}
	record = &guard{codeStructure,
		"{file} is a record, such as a fixture, changelog or dated plan, and is never edited.", "Leave it as it is."}

	linkMeansAnother = &guard{codeLink,
		"{detail} in the text at {site} means a different file at each copy.", keepAndWatch}
	pathBreaks = &guard{codeLink,
		"{detail} in the text at {site} is not a link that can be rewritten, and would not work from another folder.",
		"Make it a relative link, or a path from the root in a code span, then analyze again."}
	linkedInto = &guard{codeLink,
		"{detail} links to a heading or anchor in the text at {site}.",
		"Change that link first, or keep the copies."}
	definitionApart = &guard{codeLink,
		"The text at {site} would be parted from a use or the definition of [{detail}].",
		"Write that link inline, then analyze again."}
	linkLeavesUnit = &guard{codeLink,
		"The right copy links to {detail}, which does not ship with {file}.",
		"Give that file its own copy of the target, or write the merged text yourself."}
	reachedBySymlink = &guard{codeLink,
		"{file} is also reached through a symlink, and no relative link works from both places.", keepAndWatch}
	tooManyLinks = &guard{codeLink,
		"The text at {site} has too many links to check.", editByHand}

	managedRegion = &guard{codeGenerated,
		"The text at {site} is in a region that a tool rewrites.", "Change it in that tool's source instead."}
	gitIgnored = &guard{codeGenerated,
		"{file} is git-ignored, so other checkouts do not have it.", "Commit the file, or keep the copies."}

	mirrored = &guard{codeMirror,
		"{file} mirrors {detail}, which is kept for another agent.",
		"Keep both and sync them when they drift, or make one a symlink to the other."}

	judgesDisagree = &guard{codeDiffers,
		"The model would merge these copies, but they differ in a number, command, path, negation or step.",
		"Name the right copy with --sync, apply, then analyze again."}
	onlyOwnText = &guard{codeDiffers,
		"What differs at {site} may be a copy's own, such as {detail}, and a sync never overwrites that.",
		"Edit that copy by hand, or write the merged text in the interactive report."}
	keeperDiffers = &guard{codeDiffers,
		"The text at {site} is worded differently in {detail}, which would be the one to stay.",
		"Name the right copy with --sync, apply, then analyze again."}
	rulesDisagree = &guard{codeDiffers,
		"{detail} disagree, and an import would give an agent both versions.",
		"Make the two say the same, or delete one, then analyze again."}
	driftStands = &guard{codeDiffers,
		"The two files disagree in finding {detail}, and an import would give an agent both versions.",
		"Sync finding {detail} and apply it, then analyze again."}

	tooShort = &guard{codeTooShort,
		"The text at {site} is too short to be worth opening another file for.", keepAndWatch}

	// The detail of these comes from the proof.
	wouldLose   = &guard{codeAlwaysLoaded, "After this edit, {detail}.", keepAndWatch}
	wouldChange = &guard{codeDiffers, "After this edit, {detail}.", "Name the right copy with --sync, apply, then analyze again."}
	wouldBreak  = &guard{codeLink, "After this edit, {detail}.", editByHand}

	outranked = &guard{codeOverlap,
		"Finding {detail} ranks higher, and edits or relies on the text at {site}.",
		"Settle finding {detail} first: apply it, then analyze again."}
	approvedFirst = &guard{codeOverlap,
		"Finding {detail} is approved, and edits or relies on the same text.",
		"Apply finding {detail} and analyze again, or take its approval back with --skip."}
)

// A hit is a guard that fired. The zero value is none.
type hit struct {
	guard  *guard
	at     *site
	detail string
}

func (h hit) obstacle() Obstacle {
	names := []string{"{detail}", h.detail}
	if h.at != nil {
		names = append(names, "{file}", h.at.Path, "{site}", h.at.String())
	}
	fill := strings.NewReplacer(names...).Replace
	return Obstacle{Code: h.guard.Code, Why: fill(h.guard.Why), Instead: fill(h.guard.Instead)}
}

func (s *site) String() string { return s.Path + ":" + strconv.Itoa(s.StartLine) }

// block records that a guard keeps this copy where it is.
func (s *site) block(g *guard, detail string) {
	s.hits = append(s.hits, hit{g, s, detail})
}

func (s *site) free() bool { return len(s.hits) == 0 }

// firstOfEach returns the first hit of each code, in the order of the codes.
func firstOfEach(hits []hit) []hit {
	var first []hit
	for _, code := range codeOrder {
		if i := slices.IndexFunc(hits, func(h hit) bool { return h.guard.Code == code }); i >= 0 {
			first = append(first, hits[i])
		}
	}
	return first
}

func codesOf(hits []hit) []Code {
	codes := []Code{}
	for _, h := range firstOfEach(hits) {
		codes = append(codes, h.guard.Code)
	}
	return codes
}

func obstaclesOf(hits []hit) (obstacles []Obstacle) {
	for _, h := range firstOfEach(hits) {
		obstacles = append(obstacles, h.obstacle())
	}
	return obstacles
}

func hitsOf(sites []*site) (hits []hit) {
	for _, s := range sites {
		hits = append(hits, s.hits...)
	}
	return hits
}

// blocked returns the draft of a finding that has no edit.
func blocked(hits ...hit) *draft {
	return &draft{offer: Offer{Blocked: codesOf(hits), Obstacles: obstaclesOf(hits)}}
}

// offering returns an offer of action for the sites that no guard has stopped.
func offering(action *Action, sites []*site) Offer {
	offer := Offer{Action: action, Obstacles: obstaclesOf(hitsOf(sites))}
	if len(offer.Obstacles) > 0 {
		for _, s := range sites {
			offer.SiteBlocked = append(offer.SiteBlocked, codesOf(s.hits))
		}
	}
	return offer
}
