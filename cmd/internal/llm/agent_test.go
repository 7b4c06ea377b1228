package llm

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func load(t *testing.T, c *Client, answers string, want int) {
	t.Helper()
	if n, err := c.LoadAnswers(strings.NewReader(answers), "answers.jsonl"); n != want || err != nil {
		t.Fatalf("loaded %d, %v; want %d", n, err, want)
	}
}

func TestAgentRoundsAddUp(t *testing.T) {
	cfg := isolated(t, "agent", nil)
	first := open(t, cfg)
	for _, key := range []string{"bb", "aa", "bb"} {
		_, err := first.Ask(t.Context(), Request{Key: key, System: "Judge.", User: "<" + key + ">"})
		wantError(t, err, ErrAwaited, "awaited")
	}
	var out strings.Builder
	want := `{"id":"aa","prompt":"Judge.\n\n<aa>"}` + "\n" + `{"id":"bb","prompt":"Judge.\n\n<bb>"}` + "\n"
	if n, err := first.WriteAwaited(&out); n != 2 || err != nil || out.String() != want || first.Usage().Calls != 0 {
		t.Fatalf("wrote %d, %v:\n%s", n, err, &out)
	}

	load(t, open(t, cfg), `{"id":"aa","reply":"old"}`+"\n"+`{"id":"bb","reply":"kept"}`, 2)
	third := open(t, cfg)
	load(t, third, `{"id":"aa","reply":"newer"}`+"\n"+`{"id":"aa","reply":`+goodReply+"}\n"+`{"id":"typo","reply":"x"}`, 2)
	wantReply(t, third, question("aa"), goodReply)
	wantReply(t, third, question("bb"), "kept")
	if got := third.UnusedAnswers(); !slices.Equal(got, []string{"typo"}) {
		t.Errorf("unused answers: %q", got)
	}
}

func TestAnswersInAnyOrdinaryEncodingWithoutACache(t *testing.T) {
	plain := `{"id":"aa","reply":"é"}` + "\r\n\r\n" + `{"id":"bb","prompt":"echoed","reply":{}}` + "\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	must(t, err)
	for _, answers := range []string{plain, "\uFEFF" + plain, wide} {
		cfg := isolated(t, "agent", nil)
		cfg.CacheDir = ""
		c := open(t, cfg)
		load(t, c, answers, 2)
		wantReply(t, c, question("aa"), "é")
		wantReply(t, c, question("bb"), "{}")
	}
}

func TestBadAnswersNameTheLineAndStoreNothing(t *testing.T) {
	for line, words := range map[string]string{
		`{"id":"bb",`:              "not valid JSON",
		`[{"id":"bb","reply":""}]`: "not a JSON object",
		`{"reply":"x"}`:            `"id" is missing`,
		`{"id":12,"reply":"x"}`:    `"id" is missing or not a string`,
		`{"id":"bb","prompt":"p"}`: `"reply" is missing`,
		`{"id":"bb","reply":null}`: `"reply" is missing`,
	} {
		c := open(t, isolated(t, "agent", nil))
		_, err := c.LoadAnswers(strings.NewReader(`{"id":"aa","reply":"fine"}`+"\n\n"+line), "answers.jsonl")
		if wantError(t, err, nil, "answers.jsonl:3: "+words); c.Cached(question("aa")) {
			t.Errorf("%s: the first line was stored", words)
		}
	}
}

func TestUnreadableAnswersNameTheCause(t *testing.T) {
	for answers, words := range map[string]string{
		`{"id":"aa","reply":"caf` + "\xe9" + `"}`: "answers.jsonl: neither UTF-8",
		strings.Repeat("\n", maxAnswersBytes+1):   "answers.jsonl: larger than 32 MiB; pass",
	} {
		_, err := open(t, isolated(t, "agent", nil)).LoadAnswers(strings.NewReader(answers), "answers.jsonl")
		wantError(t, err, nil, words)
	}
}

func TestEmptyAnswerLeavesTheQuestionOpen(t *testing.T) {
	cfg := isolated(t, "agent", nil)
	c := open(t, cfg)
	load(t, c, `{"id":"ab","reply":" "}`, 0)
	_, err := c.Ask(t.Context(), question("ab"))
	if wantError(t, err, ErrAwaited, "awaited"); c.Usage().Empty != 1 || len(filesIn(t, cfg.CacheDir)) > 0 {
		t.Errorf("usage %+v, cache %v", c.Usage(), filesIn(t, cfg.CacheDir))
	}
}

func TestOversizedAnswerIsDeclined(t *testing.T) {
	cfg := isolated(t, "agent", nil)
	load(t, open(t, cfg), `{"id":"ab","reply":"`+strings.Repeat("x", maxReplyBytes+1)+`"}`, 1)
	wantFailure(t, cfg, ErrDeclined, oversized)
}

func TestOnlyTheAgentTakesAnswers(t *testing.T) {
	_, err := open(t, isolated(t, "ollama:m", nil)).LoadAnswers(strings.NewReader(""), "answers.jsonl")
	wantError(t, err, nil, "use --judge agent")
}
