package prose

import (
	"slices"
	"strings"
	"testing"
)

func TestAWordHasOneTermWhereverItStands(t *testing.T) {
	for word := range strings.FieldsSeq("a Go the ships Shipped running regions promoted v2 utf8 2026 naïve größe x_y z{ `@` 发布") {
		alone, words := AppendTerms(nil, []byte(word))
		inText, wordsInText := AppendTerms(nil, []byte(word+" "+word+"           "))
		if !slices.Equal(inText, slices.Concat(alone, alone)) || wordsInText != 2*words {
			t.Errorf("%q is %x in %d words, but twice it is %x in %d", word, alone, words, inText, wordsInText)
		}
		if len(alone) > 0 && IsNumber(alone[0]) != (word == "2026") {
			t.Errorf("%q: IsNumber is %t", word, IsNumber(alone[0]))
		}
	}
}
