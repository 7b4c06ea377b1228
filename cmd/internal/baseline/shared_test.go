package baseline

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

const (
	mondays  = "The desktop client goes out on Mondays, built from the trunk."
	fridays  = "The phone client goes out on Fridays, built from the frozen branch."
	longOwn  = "Nobody outside the release crew needs to be told in advance, and the office calendar already shows which week is whose."
	otherOwn = "Customers with a support contract get a private note two days earlier, which their account manager writes and sends."
)

var (
	besideSimilar = guides(mondays+"\n\n"+tagging, fridays+"\n\n"+tagging)
	inOneLine     = guides(mondays+" "+tagging, fridays+" "+tagging)
	amidOwn       = guides(longOwn+" "+tagging+" "+signing, otherOwn+" "+tagging+" "+signing)
	withSlots     = files{"docs/alpha.md": guide(0, slotted("alpha")), "docs/beta.md": guide(1, slotted("beta")), "docs/gamma.md": guide(2, slotted("gamma"))}
)

func slotted(name string) string {
	return strings.ReplaceAll("- Read the settings of NAME from the shared folder\n- Warn once about any key that is not known\n"+
		"- Start NAME with the values that remain in order\n- Stop at the first step that reports a failure", "NAME", name)
}

func TestSharedTextIsWatchedWhateverStandsAroundIt(t *testing.T) {
	for _, c := range []struct {
		name             string
		files            files
		shared, own, one string
	}{
		{"beside a similar paragraph", besideSimilar, "30", "desktop", "a.md"},
		{"after a similar sentence", inOneLine, "mirrors", "trunk", "a.md"},
		{"after a sentence of its own", amidOwn, "mirrors", "calendar", "a.md"},
		{"between slots", withSlots, "once", "Start alpha", "docs/alpha.md"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := recordAll(t, c.files)
			ownEdit := c.files.replace(c.own, c.own+"s", c.one)
			for name, quiet := range map[string]files{
				"its own text":       ownEdit,
				"every copy":         c.files.replace(c.shared, "never"),
				"its own, then each": ownEdit.replace(c.shared, "never"),
			} {
				if failures := scanOf(t, quiet, "").failures(f); failures != nil {
					t.Errorf("an edit to %s fails: %q", name, failures)
				}
			}
			if scanOf(t, c.files.replace(c.shared, "never", c.one), "").divergences(f) == nil {
				t.Error("an edit to one copy passes")
			}
			if scanOf(t, c.files.replace(c.shared, "never", c.one).replace(c.shared, "always"), "").divergences(f) == nil {
				t.Error("different edits to the copies pass")
			}
			if again := scanOf(t, c.files, "").rewrite(t, f); !bytes.Equal(again.Marshal(), f.Marshal()) {
				t.Errorf("a second rewrite gives\n%s", again.Marshal())
			}
		})
	}
}

func TestNewCopyThatIsAllButIdenticalFails(t *testing.T) {
	const chinese = "发布之前先给提交打上新版本的标签并推送，然后等待三十分钟让镜像同步完成，最后再到邮件列表和聊天室里宣布这次发布的内容。"
	for _, c := range [][3]string{{tagging, "announce", "mention"}, {tagging, "mirrors", "mirrers"}, {chinese, "宣布", "不要提"}} {
		f := scanOf(t, guides(c[0]), "").rewrite(t, nil)
		after := scanOf(t, guides(c[0], strings.Replace(c[0], c[1], c[2], 1)), "")
		if after.failures(f) == nil || after.failures(after.rewrite(t, f)) != nil {
			t.Errorf("with %q for %q, the copy passes or cannot be accepted", c[2], c[1])
		}
	}
}

func TestRenamesThatChangeAVerdictAreQuiet(t *testing.T) {
	for _, text := range []string{tagging + " Then run `ship NAME`.", slotted("NAME"), mondays + " Ask the NAME crew for `NAME.key`. " + signing} {
		before := files{"orchid.md": guide(0, strings.ReplaceAll(text, "NAME", "orchid")), "tulip.md": guide(1, strings.ReplaceAll(text, "NAME", "tulip"))}
		after := scanOf(t, files{"one.md": before["orchid.md"], "two.md": before["tulip.md"]}, "")
		if failures := after.failures(recordAll(t, before)); failures != nil {
			t.Errorf("%.30q: the gate fails: %q", text, failures)
		}
	}
}

func TestFormattersAreQuietAndEditsAreNot(t *testing.T) {
	const rich = "Keep *every* __signed__ archive of my_tool for 2 * 30 days, and run `rm *.tmp` after the upload has been confirmed.\n\n" +
		"|Step|Who|\n|-|-|\n|Sign|The crew|\n\n" +
		"```js\nconst keys = ['a', 'b']\n```\n\n```yaml\nkeys:\n  path: 'here'    # the folder\n```\n\n    make all\n      sign\n\nThat is all."
	for _, before := range []files{guides(rich, rich), guides(rich, strings.Replace(rich, "30", "45", 1))} {
		f := recordAll(t, before)
		for _, c := range []struct {
			old, new string
			quiet    bool
		}{
			{"*every* __signed__", "_every_ **signed**", true},
			{"my_tool for 2 *", `my\_tool for 2 \*`, true},
			{"|Step|Who|\n|-|-|\n|Sign|The crew|", "| Step | Who      |\n| ---- | -------- |\n| Sign | The crew |", true},
			{"['a', 'b']", "[\n  \"a\",\n  \"b\",\n];", true},
			{"'here'    #", `"here" #`, true},
			{"    make all\n      sign", "```\nmake all\n  sign\n```", true},
			{"rm *.tmp", "rm _.tmp", false},
			{"rm *.tmp", "rm * .tmp", false},
			{"*every*", "every", false},
			{"  path:", "path:", false},
			{"'a', 'b'", "'a' 'b'", false},
			{"|Sign|The crew|", "|Sign The|crew|", false},
			{"      sign", "    sign", false},
		} {
			if failures := scanOf(t, before.replace(c.old, c.new, "a.md"), "").failures(f); (failures == nil) != c.quiet {
				t.Errorf("%q became %q: the gate sees %q", c.old, c.new, failures)
			}
		}
	}
}

func TestAnEditNeedNotReachARecord(t *testing.T) {
	before := three.with(files{"c.md": "", "old/c.md": three["c.md"]})
	f := recordAll(t, before)
	if failures := scanOf(t, before.replace("mirrors", "servers", "a.md", "b.md"), "").failures(f); failures != nil {
		t.Errorf("the gate fails: %q", failures)
	}
	got := scanOf(t, before.replace("mirrors", "servers", "a.md"), "").divergences(f)
	if !slices.Equal(withoutIDs(got), []string{"[a.md:7] [b.md:7]"}) {
		t.Errorf("an edit to one live copy gives %q", got)
	}
}
