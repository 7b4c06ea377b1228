package corpus

import "path"

// IsInstruction reports whether an agent may be given the file at p: markdown
// that is more than a [Doc], a prompt in another format, or any part of a skill.
func IsInstruction(root Root, p string) bool {
	c := &Corpus{Root: root, disk: &disk{source: workTreeSource(root.Dir)}}
	if kind := c.KindOf(p); IsMarkdown(p) || kind > Reference && OneOf(path.Ext(p), ".toml", ".txt", "") {
		return kind != Doc
	}
	for folder := range descend(path.Dir(p)) {
		if c.disk.folder(folder).isSkill {
			return true
		}
	}
	return false
}
