package corpus

import (
	"strings"
	"testing"
)

func TestRegionsInAnySpelling(t *testing.T) {
	for _, c := range []struct{ opener, closer, name string }{
		{"<!-- docs-root:start -->", "<!-- docs-root:end -->", "docs root"},
		{"<!-- BEGIN:kit-rules -->", "<!-- END:kit-rules -->", "kit rules"},
		{"<!-- BEGIN_API_DOCS -->", "<!-- END_API_DOCS -->", "api docs"},
		{"<!-- BEGIN KIT v3 hash:9f -->", "<!-- END KIT -->", "kit"},
		{"<!-- LIST:START - Do not modify -->", "<!-- LIST:END -->", "list"},
		{"<!-- kit:owned rev=4 -->", "<!-- /kit:owned -->", "kit owned"},
		{"<!-- kit notes -->", "<!-- end of kit notes -->", "kit notes"},
		{"<!-- start usage -->", "<!-- end -->", "usage"},
		{"<!-- [[[cog kit ]]] -->", "<!-- [[[end]]] -->", "cog kit"},
		{"<!-- include parts -->", "<!-- end -->", "include parts"},
		{"<!-- kitStart -->", "<!-- kitEnd -->", "kit"},
		{"<!-- >>> kit >>> -->", "<!-- <<< kit <<< -->", "kit"},
		{"<!-- #region intro -->", "<!-- #endregion -->", "intro"},
		{"<!-- quick-start:open -->", "<!-- quick-start:close -->", "quick start"},
		{"<!-- BEGIN front-end -->", "<!-- END front-end -->", "front end"},
		{"<!-- @managed by kit -->", "<!-- @end -->", "managed by kit"},
		{"<!-- kit managed -->", "<!-- kit managed -->", "kit managed"},
		{"<!-- Generated below -->", "", "generated below"},
		{"<!-- toc -->", "<!-- tocstop -->", "toc"},
		{"<!-- 规则:start -->", "<!-- 规则:end -->", "规则"},
		{"{/* kit:begin */}", "{/* kit:end */}", "kit"},
		{"[//]: # (kit start)", "[//]: # (kit end)", "kit"},
		{"# BEGIN KIT BLOCK", "# END KIT BLOCK", "kit block"},
		{"<laravel-boost-guidelines>", "</laravel-boost-guidelines>", "laravel boost guidelines"},
		{"<!-- openspec:start -->", "", "openspec"},
		{"<!-- Start node -->", "", ""},
		{"<!-- a note -->", "<!-- End of the guide -->", ""},
		{"Write `<!-- a:start -->`", "and `<!-- a:end -->`.", ""},
		{"```\n<!-- a:start -->", "<!-- a:end -->\n```", ""},
	} {
		for _, eol := range []string{"\n", "\r\n", "\r"} {
			text := strings.ReplaceAll("Own.\n\n"+c.opener+"\nShared.\n"+c.closer+"\n", "\n", eol)
			switch regions := Regions([]byte(text)); {
			case c.name == "" && len(regions) == 0:
			case len(regions) != 1 || regions[0].Name != c.name || strings.TrimSpace(text[regions[0].BodyStart:regions[0].BodyEnd]) != "Shared.":
				t.Errorf("%q: got %+v, want %q", text, regions, c.name)
			}
		}
	}
}

func TestRegionsNest(t *testing.T) {
	const text = "<!-- kit-a:start -->1<!-- kit a note --><!-- kit-manual:start -->2<!-- kit-manual:end -->3<!-- kit-a:end -->"
	regions := Regions([]byte(text))
	if len(regions) != 2 || regions[0] != (Region{"kit a", 0, len(text), 20, len(text) - 18, false}) || !regions[1].ByHand {
		t.Errorf("got %+v", regions)
	}
}
