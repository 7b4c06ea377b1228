package cluster

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"dedupe/cmd/internal/review/finding"
)

// parse reads "path:line text", or "- text" for a finding with no location.
func parse(lines ...string) (findings []*finding.Finding) {
	for _, line := range lines {
		where, text, _ := strings.Cut(line, " ")
		f := &finding.Finding{Text: text}
		if path, number, ok := strings.Cut(where, ":"); ok {
			n, _ := strconv.Atoi(number)
			f.Location = finding.At(path, n, n)
		}
		findings = append(findings, f)
	}
	return findings
}

func TestOneDefect(t *testing.T) {
	for _, pair := range [][2]string{
		{"a.go:10 SQL injection: the name is not escaped", "a.go:10 Concatenating user input here allows SQL injection"},
		{"a.go:10 SQL injection", "a.go:10 User input is concatenated into the SQL query"},
		{"a.go:10 Hardcoded timeout", "a.go:10 The hardcoded timeout cuts off slow clients"},
		{"a.go:10 Possible nil pointer dereference of user", "a.go:11 user can be null here and the handler panics"},
		{"a.go:10 The file handle is never closed", "a.go:12 Resource leak: the file is left open on the error path"},
		{"a.go:10 Off-by-one in the loop bound", "a.go:10 The loop reads one past the end of the slice"},
		{"a.go:10 The retry loop has no backoff between attempts", "a.go:10 Attempts are retried immediately, without any backoff"},
		{"a.go:10 The discount is applied twice to the order total", "a.go:13 Order total gets the discount applied a second time"},
		{"a.go:10 Data race on the `sessions` map", "a.go:11 `sessions` is not thread-safe"},
		{"a.go:10 The cache key omits the tenant", "a.go:10 The cache key omits the tenant"},
		{"a.go:10 Token expiry is compared in seconds instead of milliseconds", "a.go:10 Expiry check mixes milliseconds and seconds, so tokens never expire"},
		{"config.go:12 `loadConfig` returns nil when the file is missing, and callers crash",
			"main.go:40 Crash at startup: the nil that `loadConfig` returns for a missing file is dereferenced"},
		{"money.go:5 parseAmount truncates cents, so totals are rounded down", "bill.go:80 Invoice totals lose cents because parseAmount truncates them"},
		{"a.go:10 MAX_RETRIES is zero so the request is never retried", "b.go:70 Request is never retried because MAX_RETRIES defaults to zero"},
		{"- The forEach callback is async and is never awaited", "- Async callbacks in forEach are not awaited, so deletions race"},
		{"a.go:3 Соединение с базой не закрывается после запроса", "a.go:3 После запроса соединение не закрывается"},
		{"a.go:3 数据库连接没有关闭，导致连接泄漏", "a.go:3 查询之后数据库连接没有关闭"},
	} {
		if got := Group(parse(pair[:]...), Options{}); len(got) != 1 {
			t.Errorf("kept apart:\n%s\n%s", pair[0], pair[1])
		}
	}
}

func TestTwoDefects(t *testing.T) {
	for _, pair := range [][2]string{
		{"a.go:10 The SQL query is built by string concatenation, allowing injection", "a.go:10 The SQL query has no limit and loads the table into memory"},
		{"a.go:10 SQL injection: `userID` is concatenated into the query", "a.go:10 The error from the query for `userID` is ignored"},
		{"a.go:10 SQL injection in the user lookup query", "a.go:10 The user lookup query runs once per row (N+1)"},
		{"a.go:10 The retry loop never sleeps between attempts", "a.go:10 The retry loop ignores context cancellation"},
		{"a.go:10 `fetchUser` logs the password", "a.go:10 `fetchUser` has no timeout"},
		{"a.go:10 The password is hashed with MD5", "a.go:10 The password hash is compared with ==, which is not constant time"},
		{"a.go:10 The upload size is not checked", "a.go:10 Cancellation is ignored"},
		{"a.go:10 `user` may be nil", "a.go:10 `order` may be nil"},
		{"a.go:10 name is not validated", "a.go:11 email is not validated"},
		{"a.go:10 Missing nil check before the dereference", "b.go:10 Missing nil check before the dereference"},
		{"a.go:10 Missing nil check before the dereference", "a.go:200 No nil check before it is dereferenced"},
		{"a.go:10 The error from `os.ReadFile` is ignored", "b.go:50 `os.ReadFile` can fail and its error is ignored"},
		{"a.go:10 SQL injection in getUser: userID is concatenated", "b.go:9 SQL injection in deleteOrder, where userID is spliced into the statement"},
		{"a.go:10 The error from `saveAll` is ignored", "b.go:50 The error from `saveAll` is ignored"},
		{"- The cache is never invalidated", "- The handler returns the wrong status code"},
		{"- This could cause an error", "- This function may cause a problem for the caller"},
	} {
		if got := Group(parse(pair[:]...), Options{}); len(got) != 2 {
			t.Errorf("merged:\n%s\n%s", pair[0], pair[1])
		}
	}
}

func TestNoChains(t *testing.T) {
	for _, three := range [][]string{
		{"- The session cookie lacks the secure flag", "- The session cookie lacks the secure flag and the upload size is unlimited", "- The upload size is unlimited"},
		{"a.go:10 The total is rounded too early", "a.go:13 The total is rounded too early", "a.go:16 The total is rounded too early"},
	} {
		if got := Group(parse(three...), Options{}); len(got) != 2 {
			t.Errorf("%q: groups %v, want two", three, got)
		}
	}
}

func TestOneFunctionIsOnePlace(t *testing.T) {
	findings := parse("a.go:10 The transaction is not rolled back on error", "a.go:30 On error there is no rollback of the transaction")
	inOne := Options{Function: func(finding.Location) int { return 5 }}
	if apart, together := Group(findings, Options{}), Group(findings, inOne); len(apart) != 2 || len(together) != 1 {
		t.Errorf("in two functions %v, in one %v", apart, together)
	}
}

func TestEachHitOfALinterRuleIsADefect(t *testing.T) {
	findings := parse("a.go:10 Errors unhandled", "a.go:11 Errors unhandled", "a.go:11 Unchecked error from Close")
	for i, rule := range []string{"G104", "G104", "errcheck"} {
		findings[i].Rule = rule
	}
	if got := fmt.Sprint(Group(findings, Options{})); got != "[[0] [1 2]]" {
		t.Errorf("groups %s", got)
	}
}

func TestByFacts(t *testing.T) {
	facts := finding.Facts{Resource: "order row", Invariant: "charged once", Trigger: "client retries", RootCause: "no idempotency key"}
	for name, c := range map[string]struct {
		change func(*finding.Finding)
		groups int
	}{
		"all agree":        {func(*finding.Finding) {}, 1},
		"in other words":   {func(f *finding.Finding) { f.Path, f.Text = "b.go", "Double billing" }, 1},
		"another trigger":  {func(f *finding.Finding) { f.Facts.Trigger = "worker restarts" }, 2},
		"another resource": {func(f *finding.Finding) { f.Facts.Resource = "refund row" }, 2},
		"another remedy":   {func(f *finding.Finding) { f.Fix = "Disable the button" }, 2},
		"a test gap for it": {func(f *finding.Finding) {
			f.TestGap, f.Path, f.Fix, f.Text = true, "a_test.go", "Add a test", "No test that a customer is not charged twice"
		}, 1},
		"another gap nearby": {func(f *finding.Finding) {
			f.TestGap, f.Facts, f.Text = true, finding.Facts{}, "Currency formatting is untested"
		}, 2},
	} {
		findings := parse("a.go:1 A customer is charged twice", "a.go:1 A customer is charged twice")
		for _, f := range findings {
			f.Facts, f.Fix = facts, "Send an idempotency key"
		}
		c.change(findings[1])
		if got := Group(findings, Options{ByFacts: true}); len(got) != c.groups {
			t.Errorf("%s: groups %v, want %d", name, got, c.groups)
		}
	}
}

func TestDoubts(t *testing.T) {
	findings := parse("a.go:10 Totals come out wrong", "a.go:10 Cents are lost", "b.go:1 The banner has a typo")
	if got := Group(findings, Options{}); len(got) != 3 {
		t.Errorf("without a judge: got %v, want all three kept", got)
	}
	var asked string
	judge := func(doubts []Doubt) []bool {
		asked = fmt.Sprint(doubts)
		return []bool{true}
	}
	if got := fmt.Sprint(Group(findings, Options{Judge: judge})); got != "[[0 1] [2]]" || asked != "[{[0] [1]}]" {
		t.Errorf("groups %s after doubts %s, want the two on one line asked about and joined", got, asked)
	}
}

func TestRecurring(t *testing.T) {
	findings := parse("a.go:1 The error from Close is ignored", "a.go:9 The banner has a typo", "b.go:7 Ignored error from Close")
	if got := fmt.Sprint(Recurring(findings)); got != "[[0 2] [1]]" {
		t.Errorf("patterns %s", got)
	}
}

func BenchmarkGroup5000(b *testing.B) {
	for name, defects := range map[string]int{"1000 defects": 1000, "one defect": 1} {
		random := rand.New(rand.NewPCG(1, 2))
		lines := make([]string, 5000)
		for i := range lines {
			defect := random.IntN(defects)
			lines[i] = fmt.Sprintf("f%d.go:%d the handler returns an error for", defect%50, defect+1)
			for range 12 {
				lines[i] += fmt.Sprintf(" w%d c%d", defect*10+random.IntN(10), random.IntN(300))
			}
		}
		findings := parse(lines...)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Group(findings, Options{})
			}
		})
	}
}
