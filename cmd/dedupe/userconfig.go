package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"dedupe/cmd/internal/llm"
	"dedupe/cmd/internal/textfile"
)

const maxUserConfigBytes = 1 << 20

// judgeDefaults come from the environment or the user's own config, never from the repository.
type judgeDefaults struct {
	Judge   string `toml:"judge"`
	BaseURL string `toml:"base_url"`
}

// applyDefaults fills in what the flags left open. A default address is used
// only for the kind of judge that it was set beside.
func (o *judgeOptions) applyDefaults() error {
	config, err := readUserConfig()
	if err != nil {
		return err
	}
	layers := []judgeDefaults{{os.Getenv("DEDUPE_JUDGE"), os.Getenv("DEDUPE_BASE_URL")}, config}
	o.spec = cmp.Or(o.spec, layers[0].Judge, layers[1].Judge)
	for _, layer := range layers {
		if llm.TakesBaseURL(o.spec) && (layer.Judge == "" || judgeKind(layer.Judge) == judgeKind(o.spec)) {
			o.baseURL = cmp.Or(o.baseURL, layer.BaseURL)
		}
	}
	o.keyedURL = cmp.Or(o.baseURL, layers[0].BaseURL, layers[1].BaseURL)
	return nil
}

func judgeKind(spec string) string {
	kind, _, _ := strings.Cut(spec, ":")
	return kind
}

func readUserConfig() (judgeDefaults, error) {
	var config judgeDefaults
	dir, _ := os.UserConfigDir()
	if dir == "" {
		return config, nil
	}
	path := filepath.Join(dir, "dedupe", "config.toml")
	data, err := textfile.Read(path, maxUserConfigBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return config, nil
	}
	if err != nil {
		return config, fmt.Errorf("%s: %w", path, err)
	}
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&config)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		err = fmt.Errorf("unknown key %q", strings.Join(unknown.Errors[0].Key(), "."))
	}
	if err != nil {
		return config, fmt.Errorf("%s: %w; it may set only judge and base_url, each a string", path, err)
	}
	return config, nil
}
