package classify

import "dedupe/classify/internal/term"

// Terms returns a hash for the stem of each word of a text, in order. In a
// script without spaces, each pair of neighbouring letters is a term. The
// hashes may change between releases, so do not store them.
func Terms(text string) []uint32 {
	terms, _ := term.Append(nil, []byte(text))
	return terms
}
