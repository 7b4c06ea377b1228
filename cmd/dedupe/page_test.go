package main

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/rogpeppe/go-internal/testscript"
)

// everyCommand ticks each choice alone, and then the nth choice of every finding together, in both orders.
const everyCommand = `(() => {
  const choices = f => [...(f.options ?? []).keys(), KEEP].map(choice => [f.id, choice]);
  const together = n => data.findings.map(f => choices(f)[n % choices(f).length]);
  const sets = [...data.findings.flatMap(choices).map(one => [one]), ...[0, 1, 2, 3].flatMap(n => [together(n), together(n).reverse()])];
  return sets.map(set => (ticks.clear(), set.forEach(([id, choice]) => tick(id, choice)), byId('command').value));
})()`

// pageCommand is `page FILE OUT`: write to OUT the commands that a report's page builds in Chromium, one a line.
func pageCommand(ts *testscript.TestScript, _ bool, args []string) {
	path, err := exec.LookPath("chromium")
	ts.Check(err)
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]), chromedp.ExecPath(path),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(2*time.Minute))...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()
	ts.Check(chromedp.Do(ctx, chromedp.Navigate("file://"+ts.MkAbs(args[0]))))
	commands, err := chromedp.Run(ctx, chromedp.Evaluate[[]string](everyCommand))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(strings.Join(commands, "\n")+"\n"), 0o666))
}
