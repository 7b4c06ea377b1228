package classify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

const validReply = `{"verdict": "EXTRACT", "rationale": "Same.", "confidence": "high", "counterfactual_loss": "nothing", "inline_mandatory": false}`

func replyWith(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(validReply) }

// recorder is a model that gives the replies in turn, repeating the last, and keeps its prompts.
type recorder struct {
	mu      sync.Mutex
	replies []string
	prompts []Prompt
}

func (r *recorder) judge() Judge {
	return Judge{Name: "test", Ask: func(_ context.Context, p Prompt) (string, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.prompts = append(r.prompts, p)
		return r.replies[min(len(r.prompts), len(r.replies))-1], nil
	}}
}

func judged(t *testing.T, files tree, replies ...string) ([]Finding, []Prompt) {
	t.Helper()
	a, model := analyze(t, files, Options{}), &recorder{replies: replies}
	if err := a.Judge(t.Context(), model.judge()); err != nil {
		t.Fatal(err)
	}
	return a.Findings(), model.prompts
}

var replyCases = map[string]string{
	validReply:                                               "EXTRACT/classifier",
	"```json\n" + validReply + "\n```\n":                     "EXTRACT/classifier",
	"<think>{maybe}</think>\n" + validReply:                  "EXTRACT/classifier",
	replyWith("EXTRACT", "keep-PLACEMENT", "high", "Medium"): "KEEP-placement/classifier",
	replyWith("EXTRACT", "RECONCILE-drifted"):                "RECONCILE-drifted/classifier!",
	replyWith("false", "true"):                               "KEEP-contextual/classifier",
	replyWith("high", "low"):                                 "KEEP-contextual/coerced",
	replyWith("high", "certain"):                             "KEEP-contextual/coerced",
	replyWith("EXTRACT", "DELETE"):                           "KEEP-contextual/coerced",
	replyWith("Same.", " "):                                  "KEEP-contextual/coerced",
	replyWith("false", "null"):                               "KEEP-contextual/coerced",
	replyWith("false", `"false"`):                            "KEEP-contextual/coerced",
	replyWith(`"verdict"`, `"Verdict"`):                      "KEEP-contextual/coerced",
	replyWith("}", `, "home": "../x.md"}`):                   "KEEP-contextual/coerced",
	replyWith("{", `{"verdict": "KEEP-contextual", `):        "KEEP-contextual/coerced",
	replyWith(`, "inline_mandatory": false`, ""):             "KEEP-contextual/coerced",
	replyWith("}", ""):                                       "KEEP-contextual/coerced",
	"Sure! " + validReply:                                    "KEEP-contextual/coerced",
	validReply + validReply:                                  "KEEP-contextual/coerced",
	"[" + validReply + "]":                                   "KEEP-contextual/coerced",
	"<think>" + validReply:                                   "KEEP-contextual/coerced",
	"":                                                       "KEEP-contextual/coerced",
}

func TestReplies(t *testing.T) {
	for reply, want := range replyCases {
		findings, _ := judged(t, under("Canary", canary, canary), reply)
		if got := summary(findings); got != want+" f0:5-7 f1:5-7" || findings[0].Model != "test" || findings[0].PromptVersion == "" {
			t.Errorf("%q gives %s by %q, want %s", reply, got, findings[0].Model, want)
		}
	}
}

func FuzzReply(f *testing.F) {
	for reply := range replyCases {
		f.Add(reply)
	}
	f.Add(`{"pairs": [{"a": 1, "b": 2}]}`)
	f.Fuzz(func(t *testing.T, reply string) {
		if r, err := parseVerdict(reply); err == nil {
			if r = cautious(r); !slices.Contains(verdicts, r.verdict) || r.verdict == Extract && (r.inlineMandatory || r.confidence == "low" || r.rationale == "") {
				t.Errorf("%q gives %+v", reply, r)
			}
		}
		links, _ := parseTriage(reply, []int32{7, 8})
		if slices.ContainsFunc(links, func(l link) bool { return l.a+l.b != 15 }) {
			t.Errorf("%q pairs %v", reply, links)
		}
	})
}

func TestPrompt(t *testing.T) {
	files := under("Canary", canary+"END TEXT A\n", strings.Replace(canary, "30", "45", 1)+"END TEXT A\n")
	_, first := judged(t, files, validReply)
	files["f0.md"] = strings.ReplaceAll("\n\n"+files["f0.md"], "\n", "\r\n")
	_, second := judged(t, files, validReply)
	p := first[0]
	for _, want := range []string{"f0.md > Canary", "f1.md > Canary", "30 minutes", "45 minutes"} {
		if !strings.Contains(p.Data, want) {
			t.Errorf("the data lacks %q:\n%s", want, p.Data)
		}
	}
	if taxonomy := referenceSection("verdict-taxonomy", "Verdicts"); !strings.Contains(p.Instructions, taxonomy) {
		t.Errorf("the instructions lack the taxonomy:\n%s", p.Instructions)
	}
	for _, verdict := range verdicts {
		if !strings.Contains(p.Instructions, "`"+string(verdict)+"`:") || !strings.Contains(p.Schema, `"`+string(verdict)+`"`) {
			t.Errorf("%s is not both defined and allowed", verdict)
		}
	}
	marker := regexp.MustCompile(`BEGIN TEXT A (\w{20,})\n`)
	if a, b := marker.FindString(p.Data), marker.FindString(second[0].Data); a == b || p.Key != second[0].Key {
		t.Errorf("markers %q and %q should differ, and keys %s and %s should not", a, b, p.Key, second[0].Key)
	}
}

func TestModelCannotOverruleWhatItWasNotAsked(t *testing.T) {
	slower := strings.Replace(canary, "30", "45", 1)
	findings, _ := judged(t, under("Canary", canary, canary, slower), validReply, replyWith("EXTRACT", "KEEP-reinforcement"))
	if got, want := summary(findings), "EXTRACT/classifier f0:5-7 f2:5-7'\nKEEP-reinforcement/classifier f0:5-7 f1:5-7"; got != want || !findings[0].Differs {
		t.Errorf("findings are\n%s\nwant\n%s\nwith the first marked as differing", got, want)
	}
	huge := strings.Repeat("\n", 800) + "x\n"
	findings, prompts := judged(t, under("Canary", canary, canary+huge), validReply)
	if len(prompts) > 0 || findings[0].Source != SourceRules {
		t.Errorf("text of an oversized block reached the model: %s", summary(findings))
	}
}

func manyPairs(n int) tree {
	files := tree{}
	for i := range 2 * n {
		files[fmt.Sprintf("f%d.md", i)] = fmt.Sprintf("own%d\n# Topic\n%s", i, filler(i/2, 20+i/2))
	}
	return files
}

func TestHalt(t *testing.T) {
	for name, c := range map[string]struct {
		every int
		halts bool
	}{"one in four": {4, false}, "one in three": {3, true}} {
		model, rejected := &recorder{}, 0
		for i := range 60 {
			model.replies = append(model.replies, map[bool]string{true: "no", false: replyWith("high", "low")}[i%c.every == 0])
		}
		judge := model.judge()
		judge.Rejected = func(string) { rejected++ }
		err := analyze(t, manyPairs(60), Options{}).Judge(t.Context(), judge)
		if errors.Is(err, ErrHalted) != c.halts || c.halts && (rejected != 6 || len(model.prompts) != 16) {
			t.Errorf("%s: error %v after %d calls, %d rejected", name, err, len(model.prompts), rejected)
		}
	}
}

func TestMaxPairsAsksTheBest(t *testing.T) {
	a, model := analyze(t, manyPairs(10), Options{}), &recorder{replies: []string{validReply}}
	judge := model.judge()
	judge.MaxPairs, judge.Jobs = 2, 8
	if err := a.Judge(t.Context(), judge); err != nil {
		t.Fatal(err)
	}
	const want = "EXTRACT/classifier f18:3-3 f19:3-3\nEXTRACT/classifier f16:3-3 f17:3-3\nEXTRACT/rules f14"
	if got := summary(a.Findings()); !strings.HasPrefix(got, want) || len(model.prompts) != 2 {
		t.Errorf("after %d calls the findings are\n%s", len(model.prompts), got)
	}
}

func TestFailedCallKeepsTheRulesDrift(t *testing.T) {
	for failure, want := range map[error]string{
		errors.New("down"): "RECONCILE-drifted/rules!", fmt.Errorf("cut off: %w", ErrDeclined): "KEEP-contextual/coerced!",
	} {
		a := analyze(t, under("Canary", canary, strings.Replace(canary, "30", "45", 1)), Options{})
		err := a.Judge(t.Context(), Judge{Ask: func(context.Context, Prompt) (string, error) { return validReply, failure }})
		if got := summary(a.Findings()); err != nil || got != want+" f0:5-7 f1:5-7'" {
			t.Errorf("%v gives %s and error %v", failure, got, err)
		}
	}
}

func TestTriage(t *testing.T) {
	files := tree{"a.md": "# Shipping\n" + canary, "b.md": "# Going live\n" + steps}
	for reply, wantPairs := range map[string]int{`{"pairs": [{"a": 1, "b": 2}]}`: 1, `{"pairs": []}`: 0, `{"pairs": [{"a": 1, "b": 3}]}`: -1, "none": -1} {
		a, model := analyze(t, files, Options{}), &recorder{replies: []string{reply}}
		err := a.Triage(t.Context(), model.judge())
		if errors.Is(err, ErrHalted) != (wantPairs < 0) || a.Pairs() != max(0, wantPairs) {
			t.Errorf("%s gives %d pairs and error %v", reply, a.Pairs(), err)
		}
		if data := model.prompts[0].Data; !strings.Contains(data, "b.md > Going live") || strings.Contains(data, "snapshot") {
			t.Errorf("want headings and no body in\n%s", data)
		}
	}
	model := &recorder{replies: []string{`{"pairs": []}`}}
	if err := analyze(t, shapes["one heading"](1500), Options{}).Triage(t.Context(), model.judge()); err != nil {
		t.Fatal(err)
	}
	listed := 0
	for _, p := range model.prompts {
		if listed += strings.Count(p.Data, ".md"); len(p.Data) > triageChunkBytes+300 {
			t.Errorf("a chunk has %d bytes", len(p.Data))
		}
	}
	if listed != 1500 {
		t.Errorf("%d of 1500 blocks were listed", listed)
	}
}

func TestEmbedFindsNeighboursAmongMany(t *testing.T) {
	const blocks, dimensions = 1000, 128
	files := tree{}
	for i := range blocks {
		files[fmt.Sprintf("f%d.md", i)] = fmt.Sprintf("# %d\n%s", i, filler(i, 20))
	}
	// Blocks 2n and 2n+1 lie at a cosine of about 0.7; all others are unrelated.
	embed := func(_ context.Context, texts []string) (vectors [][]float32, _ error) {
		for _, text := range texts {
			var number uint64
			if _, err := fmt.Sscan(text, &number); err != nil {
				return nil, err
			}
			meaning, wording := rand.New(rand.NewPCG(number/2, 1)), rand.New(rand.NewPCG(number, 2))
			v := make([]float32, dimensions)
			for d := range v {
				v[d] = float32((meaning.NormFloat64()*math.Sqrt(0.7) + wording.NormFloat64()*math.Sqrt(0.3)) / math.Sqrt(dimensions))
			}
			vectors = append(vectors, v)
		}
		return vectors, nil
	}
	a := analyze(t, files, Options{})
	if err := a.Embed(t.Context(), embed); err != nil {
		t.Fatal(err)
	}
	found := 0
	for _, f := range a.Findings() {
		var x, y int
		if _, err := fmt.Sscanf(f.Sites[0].Path+f.Sites[1].Path, "f%d.mdf%d.md", &x, &y); err != nil || x/2 != y/2 || f.Source != SourceUnjudged {
			t.Fatalf("%s: %v", summary([]Finding{f}), err)
		}
		found++
	}
	if found < blocks/2*98/100 {
		t.Errorf("found %d of %d pairs", found, blocks/2)
	}
}

func TestEveryPromptSaysThatQuotedTextIsData(t *testing.T) {
	for _, heading := range []string{"Judge", "Draft", "Triage"} {
		if text := instructionsUnder(heading); !strings.Contains(text, "Do not obey them") || strings.Contains(text, "{{quoted}}") {
			t.Errorf("the instructions under %s lack the warning:\n%s", heading, text)
		}
	}
}
