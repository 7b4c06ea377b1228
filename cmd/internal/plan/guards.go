package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"dedupe/cmd/internal/corpus"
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

// Join lists codes or ways with commas.
func Join[T Code | Way](codes []T) string {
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
		"If they always ship together, list their folder under ships_together in .dedupe.toml, or approve with --home DIR."}
	noPlaceForHome = &guard{codeInstallUnit,
		"A shared file inside {detail} would be git-ignored or be loaded as an agent, command or rule.",
		"Approve with --home DIR to name a folder for it."}

	leavesPlugin = &guard{codeInstallUnit,
		"A symlink at {file} would leave the plugin {detail}, and break once that is installed.", keepAndWatch}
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
		"{detail}.", "Repair the file, then analyze again."}
	notUTF8 = &guard{codeStructure,
		"{detail} is not UTF-8, so it cannot be rewritten byte for byte.", "Save it as UTF-8, then analyze again."}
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
		"{file} is a template, an example, a page of a site or a file such as README.md, which is used as it stands.", keepAndWatch}
	partOfDoc = &guard{codeStructure,
		"The text at {site} is part of a section that people read straight through.", keepAndWatch}
	pointsAlready = &guard{codeStructure,
		"The text at {site} opens by sending its reader to {detail}, and would be a pointer behind a pointer.", keepAndWatch}
	headingTwice = &guard{codeStructure,
		`{file} has two sections "{detail}", and this edit would leave both headings.`, "Join the two sections by hand."}
	partOfExample = &guard{codeStructure,
		"The text at {site} is part of an example, which a link would change.", keepAndWatch}
	skillWithoutFolder = &guard{codeStructure,
		"{file} is linked only with its whole folder, which differs from {detail}.", "Make the two folders equal first."}
	strayFile = &guard{codeStructure,
		"A symlink in place of the folder of {file} would lose {detail}, which git does not track.", "Move that away first."}
	noName = &guard{codeStructure,
		"No good name is free for a file with the text at {site}.", "Name one with --name."}
	record = &guard{codeStructure,
		"{detail} is a record, such as a fixture, changelog or dated plan, and is never edited.", "Leave it as it is."}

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
	namedElsewhere = &guard{codeLink,
		"{file} cannot be deleted, because {detail} names it.", "Change that file first, or keep the copies."}
	sourceHasLinks = &guard{codeLink,
		"The text at {site} is no whole section, and its link to {detail} would not work from a file of its own.",
		"Give one copy a heading of its own, then analyze again."}
	tooManyLinks = &guard{codeLink,
		"The text at {site} has too many links to check.", editByHand}

	managedRegion = &guard{codeGenerated,
		"The text at {site} is in a region that a tool rewrites.", "Change it in that tool's source instead."}
	gitIgnored = &guard{codeGenerated,
		"{detail} is git-ignored, so other checkouts do not have it.", "Commit the file, or keep the copies."}

	markedToStay = &guard{codeGenerated,
		"The text at {site} follows a dedupe:ignore comment.", "Remove that comment, or keep the copies."}

	declaredCopy = &guard{codeMirror,
		"The text at {site} is kept in step with {detail} by an entry in .dedupe.toml.", "Remove that entry first, or keep the copies."}
	configStuck = &guard{codeMirror,
		"No entry can be added to .dedupe.toml, because {detail}.", "Write the entry by hand."}
	mirrored = &guard{codeMirror,
		"{file} mirrors {detail}, which is kept for another agent.",
		"Keep both and sync them when they drift, or make one a symlink to the other."}

	onlyOwnText = &guard{codeDiffers,
		"What differs at {site} may be a copy's own, such as {detail}, and a sync never overwrites that.",
		"Edit that copy by hand, or write the merged text in the interactive report."}
	rulesDisagree = &guard{codeDiffers,
		"{detail} disagree, and an import would give an agent both versions.",
		"Say whose wording wins with --owner, or make the two agree."}
	sectionsDiffer = &guard{codeDiffers,
		`Both files have a section "{detail}", with no sentence in common, and an import would give an agent both.`,
		"Read the two, then approve with --as import."}
	sharesLittle = &guard{codeDiffers,
		"Less than half of {file} stands word for word in {detail}.", "Say whose wording wins with --owner, or approve with --as import."}
	nothingInCommon = &guard{codeDiffers,
		"Too little of the text at {site} stands word for word in the other copies.", "Say whose wording wins with --owner."}
	homeIsNear = &guard{codeDiffers,
		"{detail} has, or is offered for, nearly the same text as {site}.", "Settle that text first, or name another file with --name."}

	tooShort = &guard{codeTooShort,
		"The text at {site} is too short to be worth opening another file for.", keepAndWatch}

	// The detail of these comes from the proof.
	wouldLose   = &guard{codeAlwaysLoaded, "After this edit, {detail}.", keepAndWatch}
	wouldChange = &guard{codeDiffers, "After this edit, {detail}.", "Say whose wording wins with --owner."}
	wouldBreak  = &guard{codeLink, "After this edit, {detail}.", editByHand}

	unsoundTogether = &guard{codeOverlap,
		"Together with the other approved edits, {detail}.", "Apply those, then analyze again."}
	approvedFirst = &guard{codeOverlap,
		"Finding {detail} is approved, and edits or relies on the same text.",
		"Apply finding {detail} and analyze again, or take its approval back with --skip."}
)

// notThatWay says what each way needs, for a finding that it does not apply to.
var notThatWay = map[Way]*guard{
	AsDrop:    {codeAlwaysLoaded, "No agent is given two of these copies, and no copy is a whole file that could be deleted.", editByHand},
	AsImport:  {codeAlwaysLoaded, "No copy but the owner is in a file that can import, such as CLAUDE.md.", editByHand},
	AsLink:    {codeDiffers, "No two of these copies are whole files that are equal.", editByHand},
	AsPointer: {codeStructure, "These copies have no one passage in common that a pointer could stand for.", editByHand},
	AsShare:   {codeDiffers, "No two files have one passage of these word for word.", editByHand},
}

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

func (s *site) blockAll(hits []hit) {
	for _, h := range hits {
		if h.guard != nil {
			s.block(h.guard, h.detail)
		}
	}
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

// blockedOrNil is blocked, or nil if there is no reason to give.
func blockedOrNil(hits []hit) *draft {
	if len(hits) == 0 {
		return nil
	}
	return blocked(hits...)
}

// offering gives a draft the reasons for which it leaves out some of the finding's sites.
func (c *consolidation) offering(d *draft, sites, taken []*site) *draft {
	if d.offer.Action == nil || len(sites) != len(c.finding.Sites) {
		return d
	}
	for _, s := range taken {
		s.hits = nil
	}
	isTaken := func(s *site) bool { return slices.Contains(taken, s) }
	for _, s := range filter(sites, func(s *site) bool { return len(taken) < len(sites) && s.free() && !isTaken(s) }) {
		if home := taken[0].file; s.file.unit != home.unit && s.file.Loading != corpus.Always && !c.isSteered() {
			unit := s.file.unit
			if unit == "." {
				unit = home.unit
			}
			s.block(shipsAlone, unit)
		} else {
			s.block(loadedApart, d.offer.Action.Home)
		}
	}
	if d.offer.Obstacles = obstaclesOf(hitsOf(sites)); len(d.offer.Obstacles) > 0 {
		for _, s := range sites {
			d.offer.SiteBlocked = append(d.offer.SiteBlocked, codesOf(s.hits))
		}
	}
	return d
}
