package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"dedupe/cmd/internal/textfile"
)

const maxCodexConfigBytes = 1 << 20

// Codex has no switch for all tools, so each is named. A feature that a release
// does not know costs only a warning.
var codexTools = []string{
	"web_search=disabled",
	"features.shell_tool=false",
	"features.unified_exec=false",
	"features.js_repl=false",
	"features.view_image=false",
	"features.image_generation=false",
	"features.browser_use=false",
	"features.computer_use=false",
	"agents.enabled=false",
	"features.memories=false",
	"features.apps=false",
	"features.plugins=false",
	"features.hooks=false",
}

// A codexConfig holds what must be known of the user's config.toml to turn its tools off.
type codexConfig struct {
	Servers map[string]struct{} `toml:"mcp_servers"`
}

func readCodexConfig(cfg Config) (codexConfig, error) {
	var config codexConfig
	dir := cfg.Getenv("CODEX_HOME")
	if home := cmp.Or(cfg.Getenv("HOME"), cfg.Getenv("USERPROFILE")); dir == "" && home != "" {
		dir = filepath.Join(home, ".codex")
	}
	if dir == "" {
		return config, nil
	}
	path := filepath.Join(dir, "config.toml")
	data, err := textfile.Read(path, maxCodexConfigBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return config, nil
	case err != nil:
		return config, fmt.Errorf("%s: %w", path, err)
	}
	if err := toml.Unmarshal(data, &config); err != nil {
		return config, fmt.Errorf("%s: %w; mend it, so that its MCP servers can be turned off for the judge", path, err)
	}
	return config, nil
}

// overrides returns the settings that leave a bare model, each for one --config.
func (c codexConfig) overrides() []string {
	settings := append([]string{
		"project_doc_max_bytes=0", "developer_instructions=''", "notify=[]",
		"skills.include_instructions=false", "skills.bundled.enabled=false",
	}, codexTools...)
	// An override is merged into the file's table, so an empty one removes nothing.
	var servers []string
	for _, name := range slices.Sorted(maps.Keys(c.Servers)) {
		quoted, _ := json.Marshal(name) // a JSON string is a TOML key
		servers = append(servers, string(quoted)+"={enabled=false}")
	}
	return append(settings, "mcp_servers={"+strings.Join(servers, ",")+"}")
}
