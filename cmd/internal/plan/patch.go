package plan

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"dedupe/journal"
)

// Patch returns the changes as a unified diff that git apply accepts.
func Patch(changes []journal.Change) ([]byte, error) {
	var patch bytes.Buffer
	for _, change := range changes {
		after, err := change.New()
		if err != nil {
			return nil, err
		}
		if bytes.Equal(after, change.Old) {
			continue
		}
		from, to := quotePath("a/"+change.Path), quotePath("b/"+change.Path)
		fmt.Fprintf(&patch, "diff --git %s %s\n", from, to)
		if change.Create {
			patch.WriteString("new file mode 100644\n")
			from = "/dev/null"
		}
		before := string(change.Old)
		hunks, err := udiff.ToUnified(endName(from), endName(to), before, udiff.Lines(before, string(after)), udiff.DefaultContextLines)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", change.Path, err)
		}
		patch.WriteString(hunks)
	}
	return patch.Bytes(), nil
}

// quotePath writes a name as git does with core.quotePath off.
func quotePath(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		switch {
		case b == '"' || b == '\\':
			quoted.Write([]byte{'\\', b})
		case b < ' ' || b == 0x7f:
			fmt.Fprintf(&quoted, `\%03o`, b)
		default:
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(name) {
		return name
	}
	return `"` + quoted.String() + `"`
}

// endName adds the tab that tells a reader where a name with spaces ends.
func endName(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}
