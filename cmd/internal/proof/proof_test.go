package proof

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/merge"
)

// tree maps paths to contents. "-> TARGET" is a symlink, and "" no file.
type tree map[string]string

func (files tree) folder() merge.Folder {
	folder := merge.Folder{}
	for name, text := range files {
		folder[name] = merge.File{Exists: text != "", Data: text}
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			folder[name] = merge.File{Exists: true, Data: target, Mode: fs.ModeSymlink}
		}
	}
	return folder
}

func compare(t testing.TB, files, edits tree, o Options) *Result {
	t.Helper()
	empty, err := corpus.Load(corpus.Root{Dir: t.TempDir()}, []string{"."}, corpus.Options{})
	if err != nil {
		t.Fatal(err)
	}
	before := empty.With(files.folder())
	return Compare(before, before.With(edits.folder()), slices.Sorted(maps.Keys(edits)), o)
}

// summary has "kind path:line reader..." for each change but a gain, after a ! if it fails.
func summary(r *Result) string {
	var lines []string
	for _, c := range r.Changes {
		line := fmt.Sprintf("%s %s:%d", c.Kind, c.Path, c.StartLine)
		for _, reader := range c.Readers {
			if reader.Title != "" {
				line += " " + reader.Agent
			}
		}
		if c.Fails {
			line = "!" + line
		}
		if c.Kind != Gained {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "; ")
}

const (
	money   = "- Store money as integer cents in every table.\n"
	handler = "- Keep each handler under 50 lines.\n"
	never   = "- NEVER run a migration against the production database.\n"
	rules3  = money + handler + never
	backUp  = "Back up the schema of each database first, and ask its owner.\n"
	skill   = "skills/pay/SKILL.md"
)

func swap(text string, oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(text) }

func TestWhatAChangeDoes(t *testing.T) {
	root := tree{"AGENTS.md": rules3}
	scoped := func(globs string) string { return "---\npaths: [" + globs + "]\n---\n" + money }
	for name, c := range map[string]struct {
		files, edits tree
		want         string
	}{
		"layout":            {root, tree{"AGENTS.md": "\ufeff# Rules\r\n\r\n1. **Keep** each handler\r\n   under 50 lines\r\n\r\n" + never + money}, ""},
		"a rule is deleted": {root, tree{"AGENTS.md": money + never}, "!lost AGENTS.md:2 codex"},
		"other words":       {root, tree{"AGENTS.md": swap(rules3, "every", "each")}, "changed AGENTS.md:1 codex"},
		"a number":          {root, tree{"AGENTS.md": swap(rules3, "50", "80")}, "!changed AGENTS.md:2 codex"},
		"a softer rule":     {root, tree{"AGENTS.md": swap(rules3, "Keep", "You may keep")}, "!changed AGENTS.md:2 codex"},
		"one of two negations": {tree{"AGENTS.md": "Never merge main into a branch, and never push with force.\n"},
			tree{"AGENTS.md": "Always merge main into a branch, and never push with force.\n"}, "!changed AGENTS.md:1 codex"},
		"a sign":               {tree{"AGENTS.md": "Keep the queue < 30 jobs deep.\n"}, tree{"AGENTS.md": "Keep the queue > 30 jobs deep.\n"}, "!changed AGENTS.md:1 codex"},
		"a sibling is no heir": {tree{"AGENTS.md": handler + swap(handler, "handler", "handler test", "50", "90")}, tree{"AGENTS.md": handler}, "!lost AGENTS.md:2 codex"},
		"no spaces":            {tree{"AGENTS.md": "- 每个函数不超过50行。\n- 提交之前运行测试。\n"}, tree{"AGENTS.md": "- 每个函数不超过80行。\n"}, "!lost AGENTS.md:2 codex; !changed AGENTS.md:1 codex"},
		"a line of code":       {tree{"AGENTS.md": "```go\nf.Close()\nreturn nil\n```\n"}, tree{"AGENTS.md": "```go\nreturn nil\n```\n"}, "!lost AGENTS.md:2 codex"},

		"under a condition":               {root, tree{"AGENTS.md": handler + never + "\n## When you touch billing\n\n" + money}, "!lost AGENTS.md:1 codex"},
		"under a language":                {root, tree{"AGENTS.md": handler + never + "\n## Python\n\n" + money}, "!lost AGENTS.md:1 codex"},
		"under a prohibition":             {root, tree{"AGENTS.md": handler + never + "\n## Don't\n\n" + money}, "!lost AGENTS.md:1 codex"},
		"under another topic":             {root, tree{"AGENTS.md": handler + never + "\n## Data\n\n" + money}, ""},
		"into a package":                  {root, tree{"AGENTS.md": handler + never, "pkg/AGENTS.md": money}, "!lost AGENTS.md:1 codex"},
		"out of a package":                {tree{"AGENTS.md": never, "pkg/AGENTS.md": money}, tree{"AGENTS.md": never + money, "pkg/AGENTS.md": ""}, ""},
		"under a glob":                    {tree{"CLAUDE.md": money + never}, tree{"CLAUDE.md": never, ".claude/rules/a.md": scoped("db/**")}, "!lost CLAUDE.md:1 claude"},
		"one more glob":                   {tree{".claude/rules/a.md": scoped("db/**")}, tree{".claude/rules/a.md": scoped("db/**, api/**")}, ""},
		"past the size limit":             {root, tree{"AGENTS.md": money + handler + "\n<!--" + strings.Repeat(" note", 7000) + " -->\n\n" + never}, "!lost AGENTS.md:3 codex"},
		"hidden by an override":           {tree{"AGENTS.md": money}, tree{"AGENTS.override.md": handler}, "!lost AGENTS.md:1 codex"},
		"a new CLAUDE.md hides AGENTS.md": {tree{"AGENTS.md": money}, tree{"CLAUDE.md": handler}, "!lost AGENTS.md:1 claude"},

		"an import":              {tree{"AGENTS.md": rules3, "CLAUDE.md": rules3}, tree{"CLAUDE.md": "@AGENTS.md\n"}, ""},
		"a symlink":              {tree{"AGENTS.md": rules3, "GEMINI.md": rules3}, tree{"GEMINI.md": "-> AGENTS.md"}, ""},
		"an import after a mark": {tree{"AGENTS.md": money, "GEMINI.md": money}, tree{"GEMINI.md": "\ufeff@AGENTS.md\n"}, "demoted GEMINI.md:1 gemini"},
		"one surface":            {tree{"AGENTS.md": money, ".github/copilot-instructions.md": money + never}, tree{".github/copilot-instructions.md": never}, "!lost .github/copilot-instructions.md:1 copilot"},

		"behind a pointer":           {root, tree{"AGENTS.md": handler + never + "\nRead `docs/money.md`.\n", "docs/money.md": money}, "demoted AGENTS.md:1 codex"},
		"a safety rule there":        {root, tree{"AGENTS.md": money + handler + "\nRead [this](db.md).\n", "db.md": never}, "!demoted AGENTS.md:3 codex"},
		"into a listed skill":        {root, tree{"AGENTS.md": handler + never, ".agents/skills/pay/SKILL.md": money}, "demoted AGENTS.md:1 codex"},
		"with no pointer":            {root, tree{"AGENTS.md": handler + never, "docs/money.md": money}, "!lost AGENTS.md:1 codex"},
		"a placeholder there":        {tree{skill: "Pay the bill $ARGUMENTS today.\n"}, tree{skill: "See [how](how.md).\n", "skills/pay/how.md": "Pay the bill $ARGUMENTS today.\n"}, "!demoted " + skill + ":1"},
		"out of its skill":           {tree{skill: money}, tree{skill: "See [how](../../how.md).\n", "how.md": money}, "!broken " + skill + ":1; !lost " + skill + ":1"},
		"a reference into its skill": {tree{skill: handler, "skills/pay/a.md": money + never}, tree{skill: handler + money, "skills/pay/a.md": never}, ""},

		"a rename with its links": {tree{"a.md": "See [b](b.md).\n", "b.md": money}, tree{"a.md": "See [b](docs/b.md).\n", "b.md": "", "docs/b.md": money}, ""},
		"a rename without":        {tree{"a.md": "See [b](b.md).\n", "b.md": money}, tree{"b.md": "", "c.md": money}, "!broken a.md:1"},
		"a copy is deleted":       {tree{"a.md": rules3, "b.md": money}, tree{"b.md": ""}, ""},
		"the last is deleted":     {tree{"a.md": never, "b.md": money}, tree{"b.md": ""}, "!lost b.md:1"},
		"a heading is renamed":    {tree{"a.md": "See [b](b.md#money).\n", "b.md": "# Money\n" + money}, tree{"b.md": "# Cash\n" + money}, "!broken a.md:1"},
		"a link was dead before":  {tree{"a.md": "See [b](b.md).\n"}, tree{"a.md": money + "\nSee [b](b.md).\n"}, ""},
		"a symlink leads nowhere": {tree{"a.md": money, "b.md": "-> a.md"}, tree{"a.md": "", "c.md": money}, "!broken b.md:1"},
		"an open block":           {tree{"a.md": money}, tree{"a.md": "{% if paid %}\n\n" + money}, "!broken a.md:1"},
		"out of a prohibition":    {tree{"a.md": "Do not:\n\n" + money}, tree{"a.md": "Do:\n\n" + money}, "!lost a.md:3"},
		"an option's case":        {tree{"a.md": "Run `git branch -d` after a merge.\n"}, tree{"a.md": "Run `git branch -D` after a merge.\n"}, "!changed a.md:1"},
		"a unit":                  {tree{"a.md": "Time out each call after 30 seconds.\n"}, tree{"a.md": "Time out each call after 30 minutes.\n"}, "!changed a.md:1"},
		"numbers change places":   {tree{"a.md": "Indent YAML by 2 and Python by 4.\n"}, tree{"a.md": "Indent YAML by 4 and Python by 2.\n"}, "!changed a.md:1"},
		"a cross":                 {tree{"a.md": "- ❌ Push straight to main.\n"}, tree{"a.md": "- ✅ Push straight to main.\n"}, "!changed a.md:1"},
		"struck out":              {tree{"a.md": "Never push to main.\n"}, tree{"a.md": "~~Never push to main.~~\n"}, "!changed a.md:1"},
		"escapes":                 {tree{"a.md": "Name tests foo_bar_*.py here.\n"}, tree{"a.md": "Name tests foo\\_bar\\_\\*.py here.\n"}, ""},
		"another name, with its links": {tree{"a.md": "Read [the guide](b.md) first.\n", "b.md": money},
			tree{"a.md": "Read [the guide](c.md) first.\n", "b.md": "", "c.md": money}, "changed a.md:1"},
		"a wider glob":          {tree{".claude/rules/a.md": scoped(`"db/**/*.ts", "db/*.tsx"`)}, tree{".claude/rules/a.md": scoped(`"**/*.{ts,tsx}"`)}, ""},
		"a shallower glob":      {tree{".claude/rules/a.md": scoped("db/**")}, tree{".claude/rules/a.md": scoped("db/*")}, "!lost .claude/rules/a.md:4 claude"},
		"a skill is unlisted":   {tree{"CLAUDE.md": never, ".claude/" + skill: money}, tree{".claude/" + skill: "", "docs/pay.md": money}, "!lost .claude/" + skill + ":1 claude"},
		"a skill is renamed":    {tree{"CLAUDE.md": never, ".claude/" + skill: money}, tree{".claude/" + skill: "", ".claude/skills/bill/SKILL.md": money}, ""},
		"a skill's description": {tree{skill: "---\ndescription: Pays.\n---\n" + money}, tree{skill: money}, "!broken " + skill + ":1"},
		"a heading that orders": {tree{"a.md": money + "\n## Never commit a secret here\n"}, tree{"a.md": money}, "!lost a.md:3"},
		"it becomes a bullet":   {tree{"a.md": money + "\n## Never commit a secret here\n"}, tree{"a.md": money + "- Never commit a secret here.\n"}, ""},
		"a heading's number":    {tree{"a.md": "## Keep files under 300 lines\n"}, tree{"a.md": "## Keep files under 800 lines\n"}, "!changed a.md:1"},
		"a step's number":       {tree{"a.md": "## Step 2: Run `make` for all\n"}, tree{"a.md": "## Step 3: Run `make` for all\n"}, ""},
		"a table of contents":   {tree{"a.md": "- [Money](#money)\n\n## Money\n" + money}, tree{"a.md": "## Money\n" + money}, ""},
		"a clause is cut":       {tree{"a.md": backUp}, tree{"a.md": "Back up the schema of each database first.\n"}, "!changed a.md:1"},
		"or split off":          {tree{"a.md": "Never guess. " + backUp}, tree{"a.md": "Never guess. " + swap(backUp, ", and a", ". A")}, "changed a.md:1"},
		"or moved":              {tree{"a.md": backUp}, tree{"a.md": swap(backUp, ", and a", ".\n\n## Owners\n\nA")}, "changed a.md:1"},
		"a reason is cut":       {tree{"a.md": "Store money as integer cents, because floats drift.\n"}, tree{"a.md": "Store money as integer cents.\n"}, "changed a.md:1"},
		"a member is cut":       {tree{"a.md": "Never log passwords, tokens or emails.\n"}, tree{"a.md": "Never log passwords or tokens.\n"}, "!changed a.md:1"},
		"a comment's warning":   {tree{"a.md": "```sh\nmake reset # never in production\n```\n"}, tree{"a.md": "```sh\nmake reset\n```\n"}, "!changed a.md:2"},
		"words change places":   {tree{"a.md": "Use pnpm, not npm.\n"}, tree{"a.md": "Use npm, not pnpm.\n"}, "!changed a.md:1"},
		"members change places": {tree{"a.md": "Test on macOS, Linux and Windows.\n"}, tree{"a.md": "Test on Windows, Linux and macOS.\n"}, "changed a.md:1"},
		"no longer asked about": {tree{"a.md": "## Ask first\n\n" + money}, tree{"a.md": "## Always\n\n" + money}, "!lost a.md:3"},
		"made optional":         {tree{"a.md": money}, tree{"a.md": "## Optional\n\n" + money}, "!lost a.md:1"},
		"bad becomes good":      {tree{"a.md": "Bad:\n\n```js\nvar x = load()\n```\n"}, tree{"a.md": "Good:\n\n```js\nvar x = load()\n```\n"}, "!lost a.md:4"},
		"grouped under never":   {tree{"a.md": "- Never push to the main branch.\n"}, tree{"a.md": "Never:\n\n- Push to the main branch.\n"}, "changed a.md:1"},
		"and ungrouped":         {tree{"a.md": "Never:\n\n- Push to the main branch.\n"}, tree{"a.md": "- Never push to the main branch.\n"}, "changed a.md:3"},
		"a reference link": {tree{"a.md": "Follow the [style guide](https://example.com/style) in every module.\n"},
			tree{"a.md": "Follow the [style guide][sg] in every module.\n\n[sg]: https://example.com/style\n"}, "changed a.md:1"},
		"a path amid Chinese":    {root, tree{"AGENTS.md": handler + never + "\n详见docs/money.md。\n", "docs/money.md": money}, "demoted AGENTS.md:1 codex"},
		"a path amid Japanese":   {root, tree{"AGENTS.md": handler + never + "\n詳細は「文書/お金.mdを参照」\n", "文書/お金.md": money}, "demoted AGENTS.md:1 codex"},
		"a title with code":      {tree{"a.md": "## Working with the `api` package\n" + money}, tree{"a.md": "## The API\n" + money}, ""},
		"a heading's underline":  {tree{"a.md": "Keep files under 300 lines\n---\n"}, tree{"a.md": "Keep files\nunder 300 lines\n---\n"}, ""},
		"a rule that is a link":  {tree{"a.md": "- [Never push to main](#git)\n\n## Git\n" + money}, tree{"a.md": "## Git\n" + money}, "!lost a.md:1"},
		"turned under a topic":   {tree{"a.md": "## Avoid mocks\n- Use the real database.\n"}, tree{"a.md": "## Tests\n- Do not use the real database.\n"}, "!changed a.md:2"},
		"a label's synonym":      {tree{"a.md": "## Ask first\n" + money}, tree{"a.md": "## Check with the user first\n" + money}, ""},
		"two bans change places": {tree{"a.md": "Write tests with no mocks, no stubs.\n"}, tree{"a.md": "Write tests with no stubs, no mocks.\n"}, "changed a.md:1"},
		"a repeated clause goes": {tree{"a.md": backUp + "\nAsk its owner.\n"}, tree{"a.md": swap(backUp, ", and ask its owner", "") + "\nAsk its owner.\n"}, "changed a.md:1"},
		"a name in two scripts":  {root, tree{"AGENTS.md": handler + never + "\nSee `项目API规范（后端）.md`.\n", "项目API规范（后端）.md": money}, "demoted AGENTS.md:1 codex"},
		"a record":               {tree{"CHANGELOG.md": rules3}, tree{"CHANGELOG.md": money}, ""},
	} {
		if got := summary(compare(t, c.files, c.edits, Options{})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAWriteReliesOnNothingInDoubt(t *testing.T) {
	files := tree{"AGENTS.md": money, "CLAUDE.md": "@AGENTS.md\n", "pkg/CLAUDE.md": money + never}
	edits := tree{"pkg/CLAUDE.md": never}
	if got := summary(compare(t, files, edits, Options{})); got != "" {
		t.Errorf("by hand: %s", got)
	}
	if got, want := summary(compare(t, files, edits, Options{Sure: true})), "!lost pkg/CLAUDE.md:1 claude"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Rules are dealt anew among a file and its import, rewrapped and reordered. Exactly the one that is left out is lost.
func TestOnlyWhatIsLeftOutIsLost(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var rules []string
		for range 2 + random.IntN(8) {
			var words []string
			for range 3 + random.IntN(9) {
				words = append(words, fmt.Sprintf("w%cx%cy%cz", 'a'+random.IntN(26), 'a'+random.IntN(26), 'a'+random.IntN(26)))
			}
			rules = append(rules, strings.Join(words, " ")+".\n")
		}
		gone, dealt := random.IntN(len(rules)), [2]string{"@more.md\n\n", "# More\n\n"}
		for _, n := range random.Perm(len(rules)) {
			if n != gone {
				dealt[random.IntN(2)] += "* " + strings.Replace(rules[n], " ", "\n  ", random.IntN(3))
			}
		}
		files, edits := tree{"CLAUDE.md": "- " + strings.Join(rules, "- ")}, tree{"CLAUDE.md": dealt[0], "more.md": swap(dealt[1], "\n", "\r\n")}
		if got, want := summary(compare(t, files, edits, Options{})), fmt.Sprintf("!lost CLAUDE.md:%d claude", gone+1); got != want {
			t.Fatalf("got %q, want %q, from %q to %q", got, want, files, edits)
		}
	}
}

func BenchmarkOneRootEdit(b *testing.B) {
	for _, packages := range []int{200, 2000} {
		b.Run(fmt.Sprint(packages), func(b *testing.B) {
			files := tree{"CLAUDE.md": rules3}
			for n := range packages {
				files[fmt.Sprintf("p/%d/CLAUDE.md", n)] = fmt.Sprintf("- Package %d has its own tests.\n", n)
				files[fmt.Sprintf(".claude/rules/%d.md", n)] = fmt.Sprintf("---\npaths: [p/%d/**]\n---\n- Lint it first.\n", n)
			}
			for b.Loop() {
				if r := compare(b, files, tree{"CLAUDE.md": money + never}, Options{}); r.Losses() != 1 {
					b.Fatal(summary(r))
				}
			}
		})
	}
}
