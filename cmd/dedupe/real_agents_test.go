package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
)

// realAgents has the arguments with which each answers one prompt.
var realAgents = map[string][]string{
	"gemini":  {"-m", "gemini-2.5-pro", "--approval-mode", "auto_edit", "-p", "Hello."},
	"codex":   {"exec", "--ephemeral", "-s", "workspace-write", "--dangerously-bypass-hook-trust", "Hello."},
	"copilot": {"--allow-tool", "write", "-p", "Hello."},
}

// layOut makes a repository of one of testdata/layouts. Each % in a file becomes a mark that names it.
func layOut(t *testing.T, archive *txtar.Archive) sampleRepo {
	if os.Getenv("DEDUPE_AGENTS") == "" {
		t.Skip("run .ci/real-agents")
	}
	r := sampleRepo{t, t.TempDir(), append(isolatedEnv(t.TempDir()), "PATH="+os.Getenv("PATH"))}
	for n, f := range archive.Files {
		archive.Files[n].Data = []byte(strings.ReplaceAll(string(f.Data), "%", "MARK:"+f.Name+":"))
	}
	if err := txtar.Write(archive, r.dir); err != nil {
		t.Fatal(err)
	}
	r.run("sh", "-c", "git init -q && git add -A && git commit -qm layout")
	return r
}

// ask starts an agent in a folder, with a home and an environment of its own, and returns what it last sent.
func (r sampleRepo) ask(agent, folder string, edit *mockEdit) string {
	model, home, bin := newMockModel(r.T, edit), r.TempDir(), os.Getenv("DEDUPE_AGENTS")
	settings := fmt.Sprintf(`-- .gemini/settings.json --
{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}}
-- .copilot/config.json --
{"trustedFolders": [%[1]q]}
-- .codex/config.toml --
model = "gpt-5.5"
model_provider = "mock"
model_providers.mock = { name = "mock", base_url = "%[2]s/v1", wire_api = "responses" }
projects.%[1]q.trust_level = "trusted"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, remote_plugin = false, apps = false, daemon_auto_start = false, daemon_updates = false }
`, r.dir, model.URL)
	dedupe, err := exec.LookPath("dedupe")
	if err == nil {
		err = txtar.Write(txtar.Parse([]byte(settings)), home)
	}
	if err != nil {
		r.Fatal(err)
	}
	r.dir, r.env = filepath.Join(r.dir, folder), []string{
		"HOME=" + home, "PATH=" + strings.Join([]string{bin, filepath.Dir(dedupe), "/usr/bin", "/bin"}, ":"),
		"GEMINI_API_KEY=mock", "GOOGLE_GEMINI_BASE_URL=" + model.URL, "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true",
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PROVIDER_BASE_URL=" + model.URL + "/v1", "COPILOT_MODEL=gpt-4.1",
		"COPILOT_CACHE_HOME=" + filepath.Join(bin, "..", "cache"),
	}
	r.run(append([]string{filepath.Join(bin, agent)}, realAgents[agent]...)...)
	return model.told()
}

// expected counts how often the table says that an agent's CLI sends each file's mark, and lists each skill.
func (r sampleRepo) expected(agent *agents.Agent, folder string) map[string]int {
	c, err := corpus.Load(corpus.Root{Dir: r.dir}, []string{"."}, corpus.Options{})
	if err != nil {
		r.Fatal(err)
	}
	view, counts := c.Project().View(agent, folder), map[string]int{}
	for _, f := range view.Files {
		if f.State == agents.Loaded && strings.Contains(f.Surfaces().Names(), "CLI") && strings.Contains(string(c.Text(f.Path)), "MARK:") {
			counts["MARK:"+f.Path+":"] = 1 + f.Again
		}
	}
	c.Project().ListSkills(view)
	for _, skill := range view.Skills {
		counts[skill.Name] = 1
	}
	return counts
}

// The first line of a layout lists the folders to start in. Its skills' names start with "skill-of-".
func TestRealAgentsAreSentWhatTheTableSays(t *testing.T) {
	marks := regexp.MustCompile(`MARK:[^:]+:|skill-of-[a-z-]+`)
	layouts, _ := filepath.Glob("../../testdata/layouts/*.txtar")
	for _, name := range layouts {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			r := layOut(t, archive)
			starts, _, _ := strings.Cut(string(archive.Comment), "\n")
			for _, agent := range agents.Modelled() {
				for folder := range strings.FieldsSeq(starts) {
					if realAgents[agent.ID()] == nil {
						break
					}
					sent := map[string]int{}
					for _, mark := range marks.FindAllString(r.ask(agent.ID(), folder, nil), -1) {
						if sent[mark]++; strings.HasPrefix(mark, "skill") {
							sent[mark] = 1 // its path has the name too
						}
					}
					if want := r.expected(agent, folder); !maps.Equal(sent, want) {
						t.Errorf("%s in %s\nsent %v\nwant %v", agent.Title, folder, sent, want)
					}
				}
			}
		})
	}
}

func TestRealAgentsHearTheHook(t *testing.T) {
	const line = "Stop the queue workers, let the running jobs drain, take a snapshot of every table, and keep that for 14 days after the migration."
	for agent := range realAgents {
		t.Run(agent, func(t *testing.T) {
			r := layOut(t, txtar.Parse(fmt.Appendf(nil, "-- a.md --\n%[1]s\n-- b.md --\n%[1]s\n", line)))
			r.run("dedupe", "hook", "--install", agent)
			told := r.ask(agent, ".", &mockEdit{filepath.Join(r.dir, "a.md"), line, strings.Replace(line, "14", "30", 1)})
			if !strings.Contains(told, "the edit to a.md left 1 copy behind") {
				t.Errorf("the model was not told; its last request ends %s", told[max(len(told)-600, 0):])
			}
		})
	}
}
