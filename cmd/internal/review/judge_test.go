package review

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"dedupe/cmd/internal/llm"
)

func judged(t *testing.T, profile string, inputs []Input, limit int, reply func(llm.Request) (string, error)) (*run, []llm.Request) {
	t.Helper()
	var asked []llm.Request
	options := testOptions(t, profile)
	options.Judge = &Judge{MaxQuestions: limit, Ask: func(_ context.Context, p llm.Request) (string, error) {
		asked = append(asked, p)
		return reply(p)
	}}
	options.Judge.Round = func(ctx context.Context, _ string, _ []llm.Request, ask func(context.Context) error) error {
		return ask(ctx)
	}
	r, err := process(t.Context(), inputs, options)
	if err != nil {
		t.Fatal(err)
	}
	return r, asked
}

func always(reply string) func(llm.Request) (string, error) {
	return func(llm.Request) (string, error) { return reply, nil }
}

func TestReplies(t *testing.T) {
	const invalid = "a high?, b high?"
	for reply, want := range map[string]string{
		`{"reason":"r","verdict":"confirmed","severity":"low"}`:                         "a+b low",
		"<think>hm</think>\n```json\n{\"reason\":\"r\",\"verdict\":\"Refuted\"}\n```\n": "a refuted, b refuted",
		`{"reason":"r","verdict":"uncertain"}`:                                          "a+b high?",
		"":                                                                              invalid,
		`{"verdict":"refuted"}`:                                                         invalid,
		`{"reason":"r","verdict":"refuted"} or not`:                                     invalid,
		`{"reason":"r","verdict":"refuted","also":1}`:                                   invalid,
		`{"reason":"r","verdict":"confirmed","grade":"A"}`:                              invalid,
	} {
		if r, _ := judged(t, "pipeline", document("", "", ""), 0, always(reply)); outcome(r) != want {
			t.Errorf("%q: got %q, want %q", reply, outcome(r), want)
		}
	}
}

func TestAFailedCallIsNoVerdict(t *testing.T) {
	r, _ := judged(t, "synthesis", document("", ""), 0, func(llm.Request) (string, error) { return "", errors.New("down") })
	if outcome(r) != "a unverified" {
		t.Error(outcome(r))
	}
}

func TestAJudgeCannotRefuteWhatItDidNotSee(t *testing.T) {
	r, _ := judged(t, "pipeline", document("", `,"location":"../a.go:3"`), 0, always(`{"reason":"r","verdict":"refuted"}`))
	if outcome(r) != "a high?" {
		t.Error(outcome(r))
	}
}

func TestTheWorstUnverifiedFindingIsAskedFirst(t *testing.T) {
	inputs := document(`{"id":"a","verdict":"confirmed"}`, `,"severity":"critical"`, `,"claim":"Slow","severity":"minor"`, `,"claim":"Leak"`)
	r, asked := judged(t, "deep", inputs, 1, always(`{"reason":"r","verdict":"refuted"}`))
	_, again := judged(t, "deep", inputs, 1, always(""))
	if outcome(r) != "a critical, b unverified, c refuted" || len(asked) != 1 || !strings.Contains(r.warnings[0], "--max-pairs 1") {
		t.Fatalf("%q after %d questions; warnings %q", outcome(r), len(asked), r.warnings)
	}
	p := asked[0]
	if !strings.Contains(p.User, "3: var rows = db.Query") || !json.Valid(p.Schema) || p.Key != again[0].Key || p.User == again[0].User {
		t.Errorf("want the cited code, a schema, a stable key and a fresh marker; got %+v", p)
	}
}

func TestTheJudgeCannotChainMerges(t *testing.T) {
	const confirmed = `,"verdict":"confirmed","claim":`
	for disputed, want := range map[string]string{"nothing": "a+b+c high", "Cents": "a+b high, c high"} {
		r, _ := judged(t, "pipeline", document("", confirmed+`"Totals shrink"`, confirmed+`"Rounds down"`, confirmed+`"Cents vanish"`), 0, func(p llm.Request) (string, error) {
			if strings.Contains(p.User, "Totals") && strings.Contains(p.User, disputed) {
				return `{"reason":"r","verdict":"unsure"}`, nil
			}
			return `{"reason":"r","verdict":"same"}`, nil
		})
		if outcome(r) != want {
			t.Errorf("got %q, want %q", outcome(r), want)
		}
	}
}

func TestOnlySynthesisTakesANewFinding(t *testing.T) {
	reply := always(`{"reason":"r","verdict":"refuted","new_finding":"Rows leak","new_finding_severity":"high","new_finding_line":3}`)
	for profile, want := range map[string]int{"synthesis": 1, "deep": 0} {
		if r, _ := judged(t, profile, document("", ""), 0, reply); len(r.defects) != want || r.received() != 1 {
			t.Errorf("%s: %d reported of %d received", profile, len(r.defects), r.received())
		}
	}
}
