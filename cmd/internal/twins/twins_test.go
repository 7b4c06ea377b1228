package twins

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"dedupe/cmd/internal/corpus"
)

const (
	lendingHead = "---\nname: lend\ndescription: Use at the front desk.\n---\n"
	lendingBody = `# Lending

## At the desk

Scan the reader's card first, and read any note that the screen shows before you touch the books.

- Stamp each book with a date 21 days ahead.
- Run ` + "`loans check --strict`" + ` for a reader who has fines.
- Hand over the receipt.

## Returns

Empty the drop box at opening time, sort the books by floor, and leave damaged ones on the trolley for the binder. Follow ` + "`desk/CLAUDE.md`" + `.

Claude keeps its notes in ` + "`.claude/notes/`" + ` until the evening.
`
	lending = lendingHead + lendingBody

	claudeLend, agentsLend = ".claude/skills/lend/SKILL.md", ".agents/skills/lend/SKILL.md"
)

func edited(text string, oldNew ...string) string {
	return strings.NewReplacer(oldNew...).Replace(text)
}

// with returns the files and more.
func (files tree) with(more tree) tree {
	all := maps.Clone(files)
	maps.Copy(all, more)
	return all
}

var mirroredShelf = tree{
	".claude/skills/a/SKILL.md": manual(1), ".agents/skills/a/SKILL.md": manual(1), claudeLend: lending, "desk/CLAUDE.md": page,
}

func describeDifferences(c *Corpus) string {
	var lines []string
	for _, d := range c.Twins().Differences {
		lines = append(lines, fmt.Sprintf("%d-%d %d-%d %s", d.Source.StartLine, d.Source.EndLine, d.Copy.StartLine, d.Copy.EndLine, d.Why))
	}
	return strings.Join(lines, "\n")
}

func TestDifferencesInAMirror(t *testing.T) {
	const material = "The twins differ in a command, a literal or a prohibition."
	for name, c := range map[string]struct{ copy, want string }{
		"identical":       {lending, ""},
		"layout":          {"\ufeff" + edited(lending, "\n", "\r\n", "- ", "1. ", "card first, ", "**card** first,\r\n", "Returns", "Books that come back"), ""},
		"an article":      {edited(lending, "the receipt", "a receipt"), ""},
		"own names":       {edited(lending, "Claude keeps", "Codex CLI keeps", ".claude/", ".agents/"), ""},
		"one agent's key": {edited(lending, "name: lend\n", "name: lend\nargument-hint: card\nmodel: fast\n"), ""},
		"own section":     {lending + "\n## In Codex\n\nAsk before you leave the sandbox.\n", ""},
		"moved section":   {lendingHead + "# Lending\n\n" + lendingBody[strings.Index(lendingBody, "## Ret"):] + "\n" + lendingBody[len("# Lending\n\n"):strings.Index(lendingBody, "## Ret")], ""},
		"ignored":         {edited(lending, "21", "28", "## At", "<!-- dedupe:ignore -->\n## At"), ""},
		"a stub":          {lendingHead + "Read and follow `.claude/skills/lend/SKILL.md`, which is the one source for this skill.\n", ""},

		"a number":      {edited(lending, "21", "28"), "11-11 11-11 " + material},
		"a flag":        {edited(lending, " --strict", ""), "12-12 12-12 " + material},
		"a term":        {edited(lending, "binder", "caretaker"), "17-17 17-17 The twins are worded differently."},
		"words swapped": {edited(lending, "Scan the reader's card", "Scan the books", "touch the books", "touch the reader's card"), "9-9 9-9 The twins are worded differently."},
		"last item":     {edited(lending, "- Hand over the receipt.\n", ""), "12-13 12-12 One twin lacks an item."},
		"a section":     {lending + "\n## Closing\n\nLock the till.\n", "19-19 19-23 One twin lacks a section."},
		"description":   {edited(lending, "Use at the front desk.", ">\n  Use in the\n  van."), "3-3 3-5 The twins' front matter differs in description."},
		"a dead path":   {edited(lending, "desk/CLAUDE", "desk/AGENTS"), "17-17 17-17 One twin names desk/AGENTS.md, which does not exist."},
		"emptied":       {"", "5-5 1-1 One twin has no text."},
		"a rewrite":     {lendingHead + "# Lending\n\nSend readers to the kiosk.\n", "7-19 7-7 The twins have been rewritten apart."},
	} {
		if got := describeDifferences(mirroredShelf.with(tree{agentsLend: c.copy}).load(t)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDifferencesInOtherTwins(t *testing.T) {
	wholeShelf := mirroredShelf.with(tree{agentsLend: lending})
	const (
		material = "The twins differ in a command, a literal or a prohibition."
		notice   = "<!-- Generated from CLAUDE.md. DO NOT EDIT. -->\n"
		script   = "#!/bin/sh\n\ncd .claude/skills/a\necho $((days + 21))\n"
	)
	inTOML := func(body string) string {
		return "description = 'Use at the front desk.'\ndeveloper_instructions = \"\"\"\n" + strings.TrimPrefix(body, "# Lending\n\n") + "\"\"\"\n"
	}
	borrowing := func(text string) tree {
		return tree{
			"skills/loans/SKILL.md": manual(1), "skills/loans/references/desk.md": manual(3) + lendingBody,
			"skills/audit/SKILL.md": manual(2), "skills/audit/references/desk.md": manual(3) + text,
		}
	}
	for name, c := range map[string]struct {
		files tree
		want  string
	}{
		"TOML in step": {tree{".claude/agents/lend.md": lending, ".codex/agents/lend.toml": inTOML(lendingBody)}, ""},
		"TOML behind":  {tree{".claude/agents/lend.md": lending, ".codex/agents/lend.toml": inTOML(edited(lendingBody, "21", "28"))}, "11-11 7-7 " + material},
		"broken TOML":  {tree{".claude/agents/lend.md": lending, ".codex/agents/lend.toml": inTOML(lendingBody) + "="}, "5-5 1-1 One twin is not valid TOML."},
		"TOML without the title": {
			tree{".claude/agents/a.md": manual(1), ".codex/agents/a.toml": "prompt = '''" + edited(manual(1), "# Manual 1\n\n", "", "Step 0", "Step 10") + "'''"}, "3-3 1-1 " + material},
		"TOML on one line": {
			tree{".claude/commands/lend.md": lending, ".gemini/commands/lend.toml": fmt.Sprintf("\nprompt = %q\n", edited(lendingBody, "21", "28"))}, "11-11 2-2 " + material},
		"generated in step": {tree{"CLAUDE.md": lendingBody, "AGENTS.md": notice + lendingBody + "\nBuilt on Monday.\n"}, ""},
		"generated behind": {
			tree{"CLAUDE.md": lendingBody, "AGENTS.md": notice + edited(lendingBody, "21", "28")}, "7-7 8-8 " + material + " The copy is generated: build it again."},
		"generated from a file that it names": {
			tree{"guides/desk.md": lendingBody, "AGENTS.md": "<!-- Generated from guides/desk.md. DO NOT EDIT. -->\n" + edited(lendingBody, "21", "28") + manual(1)},
			"7-7 8-8 " + material + " The copy is generated: build it again."},
		"generated, with a blank filled in": {tree{"CLAUDE.md": edited(lendingBody, "21", "{{days}}"), "AGENTS.md": notice + lendingBody}, ""},
		"TOML with underscores": {
			tree{".claude/agents/front-desk.md": lending, ".codex/agents/front_desk.toml": inTOML(edited(lendingBody, "21", "28"))}, "11-11 7-7 " + material},
		"a hook's script": {
			tree{".claude/hooks/go.sh": script + manual(1), ".codex/hooks/go.sh": edited(script, "+", "-") + manual(1)}, "4-4 4-4 A supporting file differs between the twins."},
		"a script beside the skills": {
			wholeShelf.with(tree{".claude/skills/lib/go.sh": script, ".agents/skills/lib/go.sh": "true\n"}), "1-4 1-1 A supporting file differs between the twins."},
		"script in step": {wholeShelf.with(tree{".claude/skills/a/go.sh": script, ".agents/skills/a/go.sh": edited(script, ".claude", ".agents", "\n", "\r\n")}), ""},
		"script behind": {
			wholeShelf.with(tree{".claude/skills/a/go.sh": script, ".agents/skills/a/go.sh": edited(script, "+", "-")}), "4-4 4-4 A supporting file differs between the twins."},
		"a skill that one tree lacks":      {mirroredShelf, "1-1 1-1 One twin tree lacks lend."},
		"a skill that one tree leaves out": {mirroredShelf.with(tree{corpus.ConfigName: "exclude = ['.agents/skills/lend']"}), ""},
		"declared names": {mirroredShelf.with(tree{agentsLend: edited(lending, "binder", "caretaker"),
			corpus.ConfigName: "[[mirror]]\nsource = '.claude/skills'\ncopies = ['.agents/skills']\nreplace = {binder = 'caretaker'}"}), ""},
		"excluded script": {wholeShelf.with(tree{".claude/skills/a/go.sh": script, ".agents/skills/a/go.sh": "true\n", corpus.ConfigName: "exclude = ['*.sh']"}), ""},
		"one agent's key, dropped for the same agent": {
			tree{claudeLend: edited(lending, "name: lend\n", "name: lend\nallowed-tools: Read\n"), "plugin/skills/lend/SKILL.md": lending},
			"1-1 3-3 The twins' front matter differs in allowed-tools."},
		"another model, for the same agent": {
			tree{claudeLend: edited(lending, "name: lend", "model: fast"), "plugin/skills/lend/SKILL.md": edited(lending, "name: lend", "model: slow")},
			"2-2 2-2 The twins' front matter differs in model."},
		"borrowed, a literal":     {borrowing(edited(lendingBody, "21", "28")), "28-28 28-28 " + material},
		"borrowed, reworded":      {borrowing(edited(lendingBody, "Hand over the receipt", "Give them their printed slip of paper")), ""},
		"borrowed, own subject":   {borrowing(edited(lendingBody, "21 days ahead", "7 days ahead when auditing")), ""},
		"borrowed, says more":     {borrowing(edited(lendingBody, "the receipt", "the receipt with their card and bag")), "30-30 30-30 The twins are worded differently."},
		"borrowed, lacks an item": {borrowing(edited(lendingBody, "- Hand over the receipt.\n", "")), "29-29 29-30 One twin lacks an item."},
	} {
		if got := describeDifferences(c.files.load(t)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAreTwins(t *testing.T) {
	near, other := edited(lending, "21", "28"), manual(9)
	for _, c := range []struct {
		a, b, text string
		neighbours tree
		want       bool
	}{
		{claudeLend, agentsLend, near, nil, true},
		{claudeLend, "lend/SKILL.md", near, nil, true},
		{".claude/rules/lend.md", ".github/instructions/lend.instructions.md", near, nil, true},
		{".claude/commands/lend.md", agentsLend, near, nil, true},
		{"plugins/a/agents/lend.md", "plugins/b/agents/lend.md", near, nil, true},
		{"app/CLAUDE.md", "app/.github/copilot-instructions.md", near, nil, true},
		{claudeLend, agentsLend, other, mirroredShelf, true},
		{claudeLend, agentsLend, other, nil, false},
		{claudeLend, agentsLend, other, mirroredShelf.with(tree{".agents/skills/a/SKILL.md": lending}), false},
		{claudeLend, ".agents/skills/borrow/SKILL.md", lending, nil, false},
		{"CLAUDE.md", "AGENTS.md", other, nil, false},
		{"CLAUDE.md", "app/AGENTS.md", near, nil, false},
		{"AGENTS.md", "AGENTS.override.md", near, nil, false},
		{"agents/claude.md", "agents/gemini.md", near, nil, false},
		{"guides/a/lend.md", "guides/b/lend.md", near, nil, false},
		{"kit/1.0/commands/lend.md", "kit/1.1/commands/lend.md", near, nil, false},
	} {
		files := tree{c.a: lending}.with(c.neighbours).with(tree{c.b: c.text})
		read := func(p string) []byte { return []byte(files[p]) }
		paths := slices.Sorted(maps.Keys(files))
		if got, back := AreTwins(c.a, c.b, paths, read), AreTwins(c.b, c.a, paths, read); got != c.want || back != c.want {
			t.Errorf("%s and %s, with %d neighbours: got %v and %v", c.a, c.b, len(c.neighbours), got, back)
		}
	}
}

func TestSubstitutions(t *testing.T) {
	for copied, want := range map[string]string{
		edited(lending, ".claude/", ".agents/", "Claude", "Codex", "21", "28"): "[{.claude/ .agents/} {Claude Codex}]",
		edited(lending, "CLAUDE.md", "AGENTS.md"):                              "[{CLAUDE.md AGENTS.md}]",
		edited(lending, "Claude", "Codex") + "\nClaude reads this too.\n":      "[]",
	} {
		if got := fmt.Sprint(Substitutions(claudeLend, agentsLend, []byte(lending), []byte(copied))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMirrorIsSurveyed(t *testing.T) {
	files := mirroredShelf.with(tree{
		agentsLend:               edited(lending, ".claude/", ".agents/"),
		".claude/skills/a/go.sh": "echo 1\n", ".agents/skills/a/go.sh": "echo 2\n", ".agents/skills/a/agents/openai.yaml": "x: y\n",
		".claude/skills/b/SKILL.md": manual(2), ".claude/skills/b/notes.md": manual(3),
		".claude/skills/c/SKILL.md": manual(4), ".agents/skills/c": "-> ../../.claude/skills/c",
	})
	got := fmt.Sprint(files.load(t).Twins().Mirrors)
	const want = "[{.claude/skills .agents/skills 3 false 1 [.agents/skills/a/go.sh] [.agents/skills/b] " +
		"[[mirror]]\nsource = '.claude/skills'\ncopies = ['.agents/skills']\nreplace = {'.claude/' = '.agents/'}\n}]"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAPlaceholderMakesNoMirrorEntry(t *testing.T) {
	files := tree{"tools/weigh.sh": "true\n", "lib/shelf.sh": "true\n"}
	for _, folder := range []string{"tools", "tools/oven", "tools/till", "lib", "lib/oven", "lib/till"} {
		files[folder+"/CLAUDE.md"] = manual(1)
	}
	mirrors := files.load(t).Twins().Mirrors
	if len(mirrors) == 0 || slices.ContainsFunc(mirrors, func(m Mirror) bool { return m.Source == "lib" && m.Entry != "" }) {
		t.Errorf("got %v", mirrors)
	}
}

func TestEveryDifferenceHasPlacesInItsFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := append(slices.Collect(strings.Lines(lending)), "```\n", "\r", "<x>\n", "<!-- y -->\n", "é\r\n", "prompt = '''\n", "'''\n")
	shuffled := func() string {
		kept := slices.DeleteFunc(slices.Clone(lines), func(string) bool { return random.IntN(5) == 0 })
		for range random.IntN(6) {
			i, j := random.IntN(len(kept)), random.IntN(len(kept))
			kept[i], kept[j] = kept[j], kept[i]
		}
		return strings.Join(kept, "")
	}
	files := tree{}
	for n := range 300 {
		name := fmt.Sprintf("/skills/a/%d.%s", n, []string{"md", "sh", "toml"}[n%3])
		files[".claude"+name], files[".agents"+name] = shuffled(), shuffled()
	}
	c := mirroredShelf.with(files).load(t)
	if len(c.Twins().Differences) < 200 {
		t.Errorf("only %d differences", len(c.Twins().Differences))
	}
	for _, d := range c.Twins().Differences {
		for _, p := range []Place{d.Source, d.Copy} {
			if p.StartLine < 1 || p.EndLine < p.StartLine || p.Start > p.End || p.End > len(c.Text(p.Path)) {
				t.Errorf("%+v in %q", p, c.Text(p.Path))
			}
		}
	}
}
