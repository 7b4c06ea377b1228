package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"dedupe/segment"
)

// surveyOf compares texts as if they were the root files of one agent.
func surveyOf(t testing.TB, texts ...string) *Context {
	x := &Context{All: true}
	for i, text := range texts {
		doc, err := segment.Parse(fmt.Sprint(i, ".md"), []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		x.files = append(x.files, &file{doc: doc, folder: "."})
	}
	x.compare()
	return x
}

func TestWhatARuleIs(t *testing.T) {
	const text = "# Title\n\n@other.md\n\nBuild with .NET first, e.g. Release.\nThen run `a. B` twice.\n\n" +
		"Steps:\n\n- Outer rule here\n  - Inner rule\n    wrapped over\n\n| Task | Its command |\n|---|---|\n| Lint | make lint |\n\n" +
		"```sh\n# a comment\nmake all\n```\n\n```go\nreturn nil\n```\n\n先写测试。再写代码。\n\n<!-- dedupe:ignore -->\n## Hidden\n\nNot this one.\n"
	want := []string{
		"5-6 Build with .NET first, e.g. Release. Then run `a. B` twice.", "5-5 Build with .NET first, e.g. Release.", "6-6 Then run `a. B` twice.",
		"10-10 Outer rule here", "11-12 Inner rule wrapped over", "16-16 | Lint | make lint |", "20-20 make all",
		"27-27 先写测试。再写代码。", "27-27 先写测试。", "27-27 再写代码。",
	}
	for _, source := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r")} {
		var got []string
		for _, r := range surveyOf(t, source).files[0].rules {
			got = append(got, fmt.Sprintf("%d-%d %s", r.StartLine, r.EndLine, r.Text))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q\nwant %q", got, want)
		}
	}
}

func TestHowTwoRulesRelate(t *testing.T) {
	for _, c := range []struct {
		want Kind
		a, b string
	}{
		{Repeat, "- Use tabs.", "* Use tabs."},
		{Repeat, "## Notes\n\n- Pin the base image.", "## No surprises\n\nNote: pin the base image."},
		{Repeat, "Each plugin has a description field.", "Each plugin has a non-empty description field."},
		{Repeat, "Never commit secrets to the repository.", "Don't commit any secret to this repository!"},
		{Repeat, "Every migration needs a tested rollback script.", "Write and test a rollback script for each migration."},
		{Repeat, "Format dates with `isoDate`.", "Format dates with `isoDate`, never by hand."},
		{Repeat, "Exported functions need a doc comment.", "Reject exported functions that do not have a doc comment."},
		{Repeat, "Do not merge release branches without a second reviewer.", "Merging release branches requires a second reviewer."},
		{Repeat, "提交之前必须运行全部单元测试。", "提交之前请运行全部单元测试和检查。"},
		{Repeat, "Перед коммитом запускайте все модульные тесты.", "Запускайте модульные тесты перед каждым коммитом."},
		{Repeat, "커밋하기 전에 모든 단위 테스트를 실행하세요.", "커밋하기 전에 단위 테스트를 실행하세요."},

		{Conflict, "Indent with tabs.", "Indent with spaces."},
		{Conflict, "Use pnpm.", "Use npm."},
		{Conflict, "Name files in kebab-case.", "Name files in camelCase."},
		{Conflict, "Lines are at most 100 characters long.", "Lines must be at most 120 characters long."},
		{Conflict, "Retry while the queue has < 30 jobs.", "Retry while the queue has > 30 jobs."},
		{Conflict, "Commit the lock file.", "Never commit the lock file."},
		{Conflict, "- Mock the database in tests.", "## Don't\n\n- Mock the database in tests."},
		{Conflict, "Run `make check` before opening a pull request.", "Run `just verify` before opening a pull request."},
		{Conflict, "A label is one of `bug`, `chore`, when filing issues.", "A label is one of `bug`, `chore`, `docs`, when filing issues."},
		{"", "Schemas live in `apps/shop/server/database/tables/orders.ts`.", "Never import `apps/shop/server/database/seeds/demo.ts`."},
		{Conflict, "```\nnpm install\n```", "```\nyarn install\n```"},
		{Conflict, "```\nnpm run build # for release\n```", "```\npnpm build # for release\n```"},
		{Conflict, "The service needs Node 18 to run.", "The service needs Node 22 to run."},
		{Conflict, "每个函数不超过50行。", "每个函数不超过80行。"},
		{Conflict, "必须提交生成的代码。", "禁止提交生成的代码。"},
		{Conflict, "Коммитьте сгенерированные файлы.", "Не коммитьте сгенерированные файлы."},

		{"", "- Drawing the coast is quick. Set the timeout to 6 minutes.", "Upload timeouts are set to 15 minutes."},
		{Repeat, "## Mistakes to avoid\n\n- Forgetting to escape the product names", "Product names must be escaped."},
		{"", "Keep functions under 40 lines.", "Keep files under 400 lines."},
		{"", "## Python\n\nIndent with spaces.", "## Go\n\nIndent with tabs."},
		{"", "Never use npm.", "Never use yarn."},
		{"", "Use pnpm.", "Never use npm."},
		{"", "Use the slices package, there since Go 1.21.", "The module needs Go 1.25."},
		{"", "For tools:\n\n- Give it a name.\n\nFor docs:\n\n- Give it a name.", ""},
		{"", "Requires Node 18+.", "CI builds on Node 22."},
		{"", "```\nmake test\n```", "```\nmake test-race\n```"},
		{"", "- Unit tests carry the build tag small.\n- Slow tests carry the build tag large.", ""},
	} {
		var got Kind
		if groups, _ := surveyOf(t, c.a, c.b).Groups(); len(groups) > 0 {
			got = groups[0].Kind
		}
		if got != c.want {
			t.Errorf("%q and %q: got %q, want %q", c.a, c.b, got, c.want)
		}
	}
}

func TestOneRuleIsOneGroup(t *testing.T) {
	const rule = "Squash fixup commits before you ask for review. Delete the branch after the merge."
	groups, _ := surveyOf(t, rule, rule, rule, "Squash all fixup commits before asking for a review.").Groups()
	if len(groups) != 1 || len(groups[0].Rules) != 4 {
		t.Errorf("got %d groups, the first of %d rules", len(groups), len(groups[0].Rules))
	}
}

// BenchmarkCompare surveys 20,000 rules that all share their commonest words.
func BenchmarkCompare(b *testing.B) {
	texts := make([]string, 200)
	for n := range 20000 {
		texts[n/100] += fmt.Sprintf("- Check the service s%d against table t%d before release r%d.\n", n%997, n%991, n)
	}
	for b.Loop() {
		surveyOf(b, texts...).Groups()
	}
}

func FuzzRulesLieWhereTheySay(f *testing.F) {
	f.Add("# A\n\nNever:\n\n- Use `npm` 18. Then stop.\n\n```\nnpm i # x\n```\n", "> Use pnpm, not 20.\n\n| a b | c |\n|-|-|\n| 先写 | d |\n")
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, text := range []string{a, b} {
			if _, err := segment.Parse("x.md", []byte(text)); err != nil || !utf8.ValidString(text) {
				t.Skip()
			}
		}
		x := surveyOf(t, a, b)
		x.Groups()
		for _, r := range slices.Concat(x.files[0].rules, x.files[1].rules) {
			if part := r.Doc.Parts[r.Part]; r.Start < int(part.Start) || r.End > int(part.End) || r.StartLine < int(part.StartLine) || r.EndLine > int(part.EndLine) {
				t.Fatalf("%q is outside its part", r.Text)
			}
		}
	})
}
