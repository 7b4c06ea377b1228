package report

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"dedupe/classify"
	"dedupe/cmd/internal/decision"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/twins"
)

// A browser is a tab of real Chromium.
type browser struct {
	testing.TB
	ctx context.Context
}

func startBrowser(t testing.TB) browser {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("DEDUPE_REQUIRE_CHROMIUM") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("chromium is not on PATH")
	}
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true), chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t, ctx}
}

func serve(t testing.TB, x *fixture) string {
	page := x.write(t, "html", Options{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" && r.URL.Path != "/favicon.ico" {
			t.Errorf("the page asked for %s", r.URL)
		}
		_, _ = w.Write([]byte(page))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (b browser) open(t *testing.T, x *fixture) browser {
	b.TB = t
	b.do(chromedp.Navigate(serve(t, x)))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b browser) press(keys string) { b.do(chromedp.KeyEvent(keys)) }

// eval waits for the events that are queued, since findings open on one.
func (b browser) eval(script string) string {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](
		"new Promise(done => requestAnimationFrame(() => setTimeout(done))).then(() => String("+script+"))", chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatal(err)
	}
	return got
}

func (b browser) want(script, want string) {
	b.Helper()
	if got := b.eval(script); got != want {
		b.Errorf("%s is %q, want %q", script, got, want)
	}
}

func (b browser) wantTexts(selector string, want ...string) {
	b.Helper()
	b.want("[...document.querySelectorAll(`"+selector+"`)].map(e => e.textContent).join('|')", strings.Join(want, "|"))
}

func (b browser) click(selector string) { b.eval("document.querySelector(`" + selector + "`).click()") }

func TestPageInChromium(t *testing.T) {
	b := startBrowser(t)
	t.Run("shows differences and filters", func(t *testing.T) { testFilters(b.open(t, mixedFixture("a.md"))) })
	t.Run("builds the command from the keyboard", func(t *testing.T) {
		const path = `it's $HOME; a,b \ "é" *.md`
		testCommand(b.open(t, mixedFixture(path)), path)
	})
	t.Run("searches words, paths and ids", func(t *testing.T) { testSearch(b.open(t, mixedFixture("a.md"))) })
	t.Run("unticks an edit of the same text", func(t *testing.T) {
		x := newFixture()
		x.copies("a.md", "b.md")
		x.copies("c.md", "b.md")
		x.copies("d.md", "e.md").Decision = decision.Approve
		b := b.open(t, x)
		b.press("jxjxjx")
		b.want("document.getElementById('command').value", "dedupe report --approve f00000000001")
		b.wantTexts(".decided", "approved")
	})
	t.Run("shows a finding on a phone", func(t *testing.T) {
		b.do(chromedp.EmulateViewport(375, 667))
		defer b.do(chromedp.EmulateReset())
		b := b.open(t, mixedFixture("a.md"))
		b.want("document.querySelector('.finding summary').getBoundingClientRect().bottom < innerHeight / 2", "true")
		b.want("document.documentElement.scrollWidth <= innerWidth", "true")
	})
	t.Run("keeps text as text", func(t *testing.T) {
		b := b.open(t, awkwardFixture())
		expect(t, b.eval("document.body.innerText"), "</script><img src=x> <!-- {{data}}")
		b.want("document.querySelectorAll('img, b').length", "0")
		// The policy holds even if markup did get in.
		b.want("(document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'})), typeof ran)", "undefined")
	})
	t.Run("draws a screenful of 2,000 findings", func(t *testing.T) {
		b := b.open(t, crowd(2000))
		b.want("document.querySelectorAll('article').length", "50")
		b.click("#more")
		b.want("document.querySelectorAll('article').length", "100")
		b.press("/b1999/")
		b.wantTexts("#shown", "1 of 2,000 findings")
	})
	t.Run("shows each version once", func(t *testing.T) {
		x := newFixture()
		x.add(classify.ReconcileDrifted, "a.md", waitThirty, "b.md", waitFortyFive, "c.md", strings.Replace(waitThirty, "30", "5", 1))
		b.open(t, x).wantTexts(".sites", "a.md:7–9", "b.md:7–9", "c.md:7–9")
	})
	t.Run("heads a mirror's group", func(t *testing.T) {
		x := newFixture()
		x.drift("one/a.md", "two/a.md")
		x.Mirrors = []twins.Mirror{{Source: "one", Copy: "two", Files: 2}, {Source: "three", Copy: "four", Files: 3, Missing: []string{"four/b"}}}
		b := b.open(t, x)
		b.wantTexts("#list .mirror h3", "one/ and two/ mirror each other in 2 files.")
		b.wantTexts("#mirrors summary", "Missing (1)")
	})
	t.Run("has nothing to show", func(t *testing.T) { b.open(t, newFixture()).wantTexts("#list", "No findings.") })
}

func TestPageQuotesOnlySoMuch(t *testing.T) {
	x := newFixture()
	for i := range 500 {
		text := strings.Repeat(waitThirty, 100) + fmt.Sprint("last words of ", i, "\n")
		x.add(classify.Extract, "a.md", text, "b.md", text)
	}
	page := x.write(t, "html", Options{})
	if len(page) > 2*maxPageBytes {
		t.Errorf("the page has %d bytes", len(page))
	}
	expect(t, page, "last words of 0", "!last words of 499", x.Findings[499].ID)
	expect(t, x.write(t, "html", Options{All: true}), "last words of 499")
}

func mixedFixture(driftedPath string) *fixture {
	x := newFixture()
	x.Diff = func(id string, choice plan.Choice) string {
		return "-old line\n+new line of " + id + choice.SyncPath + "\n"
	}
	x.drift("b.md", driftedPath)
	x.copies("skills/one/guide.md", "skills/two/guide.md")
	x.blocked("skills/one/notes.md", "skills/three/notes.md")
	x.copies("c.md", "d.md").Baselined = true
	return x
}

func testFilters(b browser) {
	b.want("getComputedStyle(document.body).margin", "0px") // the policy lets the style sheet in
	b.wantTexts(".badge", "Edits on offer", "Differences", "Copies with no edit")
	b.wantTexts(".patch .ins", "+new line of f00000000001\n")
	b.wantTexts("#chart .name", "skills/one/", "skills/two/", "b.md", "a.md", "skills/three/")
	b.click(".tile.drift input")
	b.click(".tile.kept input")
	b.wantTexts(".badge", "Edits on offer", "Copies with no edit", "Baselined")
	b.click("#chart button")
	b.wantTexts(".tag", "extract", "blocked: install-unit")
	b.click("#editable")
	b.wantTexts(".badge", "Edits on offer")
	b.wantTexts(".tile strong", "1", "0", "0", "0")
}

func testSearch(b browser) {
	for query, want := range map[string]string{"45 CANARY": "Differences", "three/ promote": "Copies with no edit", "f00000000001": "Edits on offer", "00001": ""} {
		b.press("/" + kb.Backspace + query) // the driver types a key even if the page has taken it
		b.wantTexts(".badge", want)
		b.eval("document.activeElement.blur()")
	}
}

func testCommand(b browser, path string) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		b.Skip("no POSIX shell to read the command")
	}
	wantWords := func(want string) {
		b.Helper()
		got, err := exec.Command(shell, "-c", `dedupe() { printf '<%s>' "$@"; }; `+b.eval("document.getElementById('command').value")).Output()
		if err != nil || string(got) != want {
			b.Errorf("the shell read %s (%v), want %s", got, err, want)
		}
	}
	b.press("jxjxjx") // x approves, and does nothing on a row that has no offer
	wantWords("<report><--approve><f00000000001>")
	b.press("k" + kb.Enter)
	b.wantTexts(".passage del, .passage ins", "30", "45")
	b.click("article.drift .diff summary")
	b.wantTexts("article.drift .diff .ins", "+new line of f00000000000b.md\n")
	b.eval("document.querySelectorAll('article.drift .top input')[1].focus()")
	b.press("x")
	b.click(".ways summary")
	b.click(".way input")
	b.click("section:last-child [data-choice=keep]")
	want := "<report><--sync><f00000000000=" + path + ":7><--keep><f00000000002><report><--approve><f00000000001><--as><drop><--owner><skills/one/guide.md>"
	wantWords(want)
	b.do(chromedp.Reload())
	wantWords(want)
	b.click("#clear")
	b.want("document.querySelectorAll('article :checked').length", "0")
}

func BenchmarkPageLoad2000(b *testing.B) {
	tab, url := startBrowser(b), serve(b, crowd(2000))
	tab.do(chromedp.Navigate(url))
	for b.Loop() {
		tab.do(chromedp.Navigate(url))
		tab.eval("document.body.offsetHeight")
	}
}
