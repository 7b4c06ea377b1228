package corpus

import (
	"bytes"
	"path"
	"regexp"
	"strings"
	"sync"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// SkipByPath tells from its path alone that a file is not the project's own writing.
func (c *Corpus) SkipByPath(p string) *Skipped {
	if glob := treepath.MatchingGlob(c.Config.Exclude, p); glob != "" {
		return &Skipped{p, reasonExcluded, ConfigName + " excludes " + glob}
	}
	if glob := treepath.MatchingGlob(c.Config.Generated, p); glob != "" {
		return &Skipped{p, reasonGenerated, ConfigName + " lists " + glob}
	}
	for _, kind := range []struct {
		reason, attribute string
		folders           []string
	}{
		{reasonVendored, linguistVendored, vendoredFolders},
		{reasonGenerated, linguistGenerated, generatedFolders},
	} {
		switch c.attribute(p, kind.attribute) {
		case attributeSet:
			return &Skipped{p, kind.reason, ".gitattributes sets " + kind.attribute}
		case attributeUnspecified:
			if folder := c.folderNamed(p, kind.folders); folder != "" {
				return &Skipped{p, kind.reason, "it is in " + folder}
			}
		}
	}
	return nil
}

var (
	vendoredFolders = []string{
		"node_modules", "bower_components", "vendor", "vendored", "_vendor", "third_party", "third-party", "thirdparty",
		"site-packages", ".venv", "apm_modules",
	}
	generatedFolders = []string{
		"generated", "_generated", "__generated__", ".generated", ".generated-ai-rules", "dist", "_site", "_build", ".docusaurus",
	}
)

// folderNamed returns the folder of p that has one of the names, unless that is
// just what a skill or a group of commands is called.
func (c *Corpus) folderNamed(p string, names []string) string {
	parent := ""
	for folder, name := range treepath.Descend(path.Dir(p)) {
		if treepath.OneOf(name, names...) && !treepath.OneOf(parent, "commands", "agents", "rules", "plugins") && !c.IsSkill(folder) {
			return folder
		}
		parent = name
	}
	return ""
}

// skipByContent recognises generated and translated files once they are parsed.
func (c *Corpus) skipByContent(f *File) *Skipped {
	if c.attribute(f.Path, linguistGenerated) == attributeUnset {
		return nil
	}
	switch found, inComment := generatedNotice(f); {
	case found && !inComment && f.Kind == agents.Reference:
		// Such a page, an API reference for instance, is the only place where the
		// skill's reader meets this text. It is compared but never edited.
		f.Managed = []LineRange{{1, int(f.Doc.Parts[len(f.Doc.Parts)-1].EndLine)}}
	case found:
		return &Skipped{f.Path, reasonGenerated, "a notice at its top says so"}
	}
	if source := c.generatorSource(f); source != "" {
		return &Skipped{f.Path, reasonGenerated, "built from " + source}
	}
	if original := c.originalOf(f); original != "" {
		return &Skipped{f.Path, reasonTranslated, "from " + original}
	}
	return nil
}

// The notices, for text in lower case with single spaces and no emphasis.
type notices struct{ comment, aboutPart, opening, automatic, warning *regexp.Regexp }

var notice = sync.OnceValue(func() notices {
	const (
		lead      = `^\W*((note|notice|warning|important|caution)\W+)?`
		thisFile  = `this (\w+ )?(file|document|page|readme) (is|was|has been) `
		automatic = `(auto(matically)?[- ]?|machine[- ])`
		doNotEdit = `(do not|don't|never) (\w+ )?(edit|modify)`
	)
	return notices{
		comment: regexp.MustCompile(`@generated|` + doNotEdit + `( this file| directly| manually| by hand|\s*([^\w\s]|$))|` + lead +
			`(source: \.ruler/|` + automatic + `generated|(code |file )?generated (by|from|with|using|file)|` + thisFile + automatic + `?generated)`),
		aboutPart: regexp.MustCompile(`\b(toc|table|section|block|below|above|following|between|lines?|start|begin|end)\b`),
		opening: regexp.MustCompile(lead + `(` + thisFile + automatic + `?generated|(` + automatic + `|code )?generated( file)?( (by|from|with)\b|\s*[^\w\s])|` +
			doNotEdit + `( this file)?( directly| manually| by hand)?\s*[^\w\s]+ ?(it is |it's |this is |` + thisFile + `)?` + automatic + `?generated)`),
		automatic: regexp.MustCompile(lead + thisFile + `(` + automatic + `generated|generated automatically)`),
		warning:   regexp.MustCompile(doNotEdit + `|will be (overwritten|lost)`),
	}
})

// generatedNotice looks at the comments of the front matter and at the first
// few parts. Prose must be about this file: "do not edit generated files" is an
// instruction.
func generatedNotice(f *File) (found, inComment bool) {
	const topParts, longestNotice = 4, 1024
	for line := range bytes.FieldsFuncSeq(agents.Head(f.Doc), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line[0] == '#' && isNotice(line[:min(len(line), longestNotice)], true) {
			return true, true
		}
	}
	for _, part := range f.Doc.Parts[:min(topParts, len(f.Doc.Parts))] {
		if len(f.Managed) > 0 && int(part.StartLine) >= f.Managed[0].Start {
			break
		}
		text := bytes.TrimSpace(f.Doc.Source[part.Start:min(part.End, part.Start+longestNotice)])
		comment := bytes.HasPrefix(text, []byte("<!--")) || bytes.HasPrefix(text, []byte("{/*")) || bytes.HasPrefix(text, []byte("[//]:"))
		if part.Kind != segment.Code && part.Kind != segment.Item && isNotice(text, comment) {
			return true, comment
		}
	}
	return false, false
}

func isNotice(raw []byte, comment bool) bool {
	lower := bytes.ToLower(raw)
	if !bytes.Contains(lower, []byte("generated")) && !comment {
		return false
	}
	text := strings.Join(strings.FieldsFunc(string(lower), func(r rune) bool { return r <= ' ' || strings.ContainsRune("*_>\u00a0", r) }), " ")
	n := notice()
	if comment {
		return n.comment.MatchString(text) && (strings.Contains(text, "this file") && strings.Contains(text, "generated") || !n.aboutPart.MatchString(text))
	}
	return n.automatic.MatchString(text) || n.opening.MatchString(text) && n.warning.MatchString(text)
}

// generators keep their editable source in a folder beside what they write, and
// do not mark every output.
var generators = []string{".ruler", ".rulesync", ".apm", ".ai-rulez", "ai-rules"}

// generatorSource returns the file that a generator builds f from, or "".
func (c *Corpus) generatorSource(f *File) string {
	if strings.HasPrefix(path.Base(f.Path), "ai-rules-generated-") {
		return "ai-rules"
	}
	project, inTree := path.Dir(f.Path), ""
	for folder, name := range treepath.Descend(path.Dir(f.Path)) {
		if agents.IsFolder(name) {
			project, inTree = path.Dir(folder), treepath.Below(f.Path, folder)
			break
		}
	}
	for _, generator := range generators {
		if _, ok := c.disk.folder(project).entries[generator]; !ok {
			continue
		}
		sources := path.Join(project, generator)
		source := c.sourceNamedLike(sources, inTree)
		if source == "" && f.Kind == agents.Memory {
			source = c.sourceHeldBy(sources, f)
		}
		if source != "" {
			return source
		}
	}
	return ""
}

// sourceNamedLike finds the source of a path such as rules/style.mdc.
func (c *Corpus) sourceNamedLike(sources, inTree string) string {
	group, rest, ok := strings.Cut(inTree, "/")
	if !ok {
		group, rest = "rules", inTree
	}
	groups := map[string][]string{
		"rules": {"rules", "instructions"}, "instructions": {"rules", "instructions"}, "memories": {"rules"}, "steering": {"rules"},
		"commands": {"commands", "prompts"}, "command": {"commands"}, "prompts": {"commands", "prompts"}, "workflows": {"commands"},
		"agents": {"subagents", "agents"}, "agent": {"subagents", "agents"}, "skills": {"skills"},
	}[group]
	name, _, _ := strings.Cut(path.Base(rest), ".")
	for _, group := range groups {
		for _, suffix := range []string{".md", ".instructions.md", ".prompt.md", ".agent.md"} {
			if source := path.Join(sources, group, path.Dir(rest), name+suffix); c.disk.Has(source) {
				return source
			}
		}
	}
	return ""
}

// sourceHeldBy returns sources if f holds most of one of the rules there.
func (c *Corpus) sourceHeldBy(sources string, f *File) string {
	held := prose.PhrasesOf(f.Body())
	for _, folder := range []string{sources, sources + "/rules", sources + "/instructions"} {
		for name := range c.disk.folder(folder).entries {
			if rule := c.Lookup(folder + "/" + name); rule != nil {
				if wanted := prose.PhrasesOf(rule.Body()); 2*wanted.Shared(held) > len(wanted) {
					return sources
				}
			}
		}
	}
	return ""
}
