package corpus

import (
	"strings"
	"testing"
)

func TestIsRecord(t *testing.T) {
	for want, paths := range map[bool]string{
		true: `testdata/a.md pkg/__fixtures__/AGENTS.md tests/parser-fixtures/x/SKILL.md tests/cases/a.md out/page.golden.md
			evals/one/prompt.md skills/pdf/evals/case.md evals/one/CLAUDE.md Graders/tone.md bench/tone-grader.md
			CHANGELOG.md kit/CHANGELOG-old.md docs/changelog-2024.md .changeset/brave-owls.md RELEASE-1.2.md docs/releases/spring.md News.md v2.1.0.md
			docs/plans/2025-01-09-cache.md notes/retro_20250109.md specs/2025-03-search/plan.md docs/archive/setup.md
			kits/0.9.2/a.md docs/v3/a.md site/version-2.x/a.md skills/pdf/1.0.0-rc.1/SKILL.md`,
		false: `AGENTS.md README.md docs/releases.md RELEASE-PROCESS.md tests/AGENTS.md tests/unit/CLAUDE.md evals/AGENTS.md api/v2/AGENTS.md
			skills/test/SKILL.md skills/evals/references/a.md skills/qa/test/SKILL.md plugins/eval/README.md skills/model-evals/SKILL.md
			commands/changelog.md commands/test/run.md agents/grader.md .cursor/rules/tests/a.mdc changelog.prompt.md
			skills/a/references/changelog-format.md docs/python-3.12.md docs/1.2-setup.md docs/rfc-20250.md docs/01-intro/a.md`,
	} {
		for p := range strings.FieldsSeq(paths) {
			if IsRecord(p) != want {
				t.Errorf("IsRecord(%q) is %v", p, !want)
			}
		}
	}
}
