package corpus

import (
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/treepath"
)

// recordNames are patterns for one name of a path, in lower case.
var recordNames = sync.OnceValue(func() (names struct{ stamped, file *regexp.Regexp }) {
	const (
		version = `(v|version[-_ ]?|release[-_ ]?)?\d+(\.(\d+|x))+([-.]?(alpha|beta|rc)[.\d]*)?`
		date    = `(^|\D)(19|20)\d\d([-_.][01]\d[-_.][0-3]\d|[01]\d[0-3]\d)(\D|$)|^20\d\d-([01]\d|q[1-4])(\D|$)`
	)
	names.stamped = regexp.MustCompile(`^` + version + `$|` + date)
	names.file = regexp.MustCompile(`^(change[-_]?log|release[-_ ]?notes|whats[-_]?new)([-_. ](v?\d.*|old|archive|[a-z]{2}))?$` +
		`|(^|[-_.])graders?$|\.(golden|expected|snap)$`)
	return names
})

// IsRecord reports, from a root-relative path alone, whether a file preserves
// what was so at one time: a fixture, an eval or its grader, a changelog, release
// notes, a dated file, or anything in an archive or a folder named for a version.
// Nobody brings a record up to date, so it is never edited and never drifts.
func IsRecord(p string) bool {
	name, parent, inCollection := path.Base(p), "", false
	for folder, folderName := range treepath.Descend(path.Dir(p)) {
		// skills/test is a skill, and commands/release/ a group of commands.
		isTopic := holdsPrompts(parent) || treepath.OneOf(parent, "skills", "plugins")
		if isStamped(folderName) || !isTopic && holdsRecords(folderName, treepath.Below(p, folder)) {
			return true
		}
		parent, inCollection = folderName, inCollection || holdsPrompts(folderName)
	}
	if inCollection || agents.KindBySuffix(p) != agents.Doc { // commands/changelog.md writes one
		return false
	}
	isLog := treepath.OneOf(treepath.Stem(p), "changes", "history", "news", "releases") && unicode.IsUpper(rune(name[0])) // in lower case, as likely a guide
	return isLog || isStamped(treepath.Stem(p)) || strings.HasPrefix(name, "CHANGELOG") || recordNames().file.MatchString(strings.ToLower(treepath.Stem(p)))
}

func holdsPrompts(folder string) bool {
	return treepath.OneOf(folder, "commands", "agents", "rules", "instructions", "prompts", "workflows")
}

// isStamped reports whether a name is a version or holds a date.
func isStamped(name string) bool {
	return strings.ContainsAny(name, "0123456789") && recordNames().stamped.MatchString(strings.ToLower(name))
}

// holdsRecords reports whether a folder of this name makes a record of the file
// at the path below it.
func holdsRecords(folder, below string) bool {
	folder = strings.Trim(strings.ToLower(folder), "_.")
	switch lastWord := folder[strings.LastIndexAny(folder, "-_")+1:]; {
	case treepath.OneOf(lastWord, "fixture", "fixtures", "snapshots", "testdata"),
		treepath.OneOf(folder, "test_data", "test-data", "golden", "goldens", "graders", "archive", "archives", "archived", "versioned_docs",
			"changeset", "changelog", "changelogs", "changelog.d", "releases", "release-notes", "release_notes", "releasenotes"):
		return !agents.IsSkillName(below)
	case treepath.OneOf(folder, "eval", "evals", "evaluations"):
		return !agents.IsSkillName(below) && !agents.IsFile(below)
	case treepath.OneOf(folder, "test", "tests"), len(folder) > 1 && folder[0] == 'v' && strings.Trim(folder[1:], "0123456789") == "":
		// tests/unit/AGENTS.md and api/v2/AGENTS.md steer work on what is there.
		return !agents.IsSkillName(below) && !agents.IsFile(path.Base(below))
	}
	return false
}
