package corpus

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// A language is recognised in a path by its code, and in text by its commonest
// words or, lacking those here, by not being written in ASCII.
type language struct{ regions, words string }

var languages = map[string]language{
	"en": {"us gb", ""},
	"zh": {"cn tw hk hans hant", ""}, "cn": {}, "tw": {}, "ja": {"jp", ""}, "jp": {}, "ko": {"kr", ""}, "kr": {},
	"ru": {"ru", ""}, "uk": {"ua", ""}, "ua": {}, "bg": {"bg", ""}, "sr": {"rs", ""}, "el": {"gr", ""},
	"ar": {"sa", ""}, "fa": {"ir", ""}, "he": {"il", ""}, "ur": {"pk", ""},
	"hi": {"in", ""}, "bn": {"bd in", ""}, "ta": {"in", ""}, "th": {"th", ""}, "vi": {"vn", ""},
	"de": {"de at ch", "der das und ist nicht mit für ein eine sie wird"},
	"es": {"es mx 419 la", "el los las que para con una por del es"},
	"fr": {"fr ca", "le les des et est une pour dans vous du"},
	"it": {"it", "il che di della una sono con gli è le"},
	"pt": {"br pt", "que para uma não são você da em os um"},
	"nl": {"nl be", "het een van en voor niet zijn wordt"},
	"sv": {"se", "och att är för som inte ett"},
	"da": {"dk", "og er til ikke af det på"},
	"no": {"no", "og er til ikke av det på"},
	"nb": {"no", "og er til ikke av det på"},
	"fi": {"fi", "ja ei että tai kun ovat jos"},
	"pl": {"pl", "się nie jest na że dla lub oraz"},
	"cs": {"cz", "se je na že nebo jsou při"},
	"hu": {"hu", "az és hogy nem egy vagy"},
	"ro": {"ro", "și în este pentru cu să"},
	"tr": {"tr", "ve bir bu için ile veya olarak"},
	"id": {"id", "yang dan untuk dengan ini tidak dari"},
	"ms": {"my", "yang dan untuk dengan ini tidak dari"},
}

// A locale is a name that may stand for a language.
type locale struct {
	code    string
	certain bool // nothing else is called so; otherwise the text must show it
}

func parseLocale(name string) (locale, bool) {
	if len(name) < 2 || len(name) > len("zh-hans") {
		return locale{}, false
	}
	code, region, hasRegion := strings.Cut(strings.ReplaceAll(strings.ToLower(name), "_", "-"), "-")
	lang, ok := languages[code]
	if !ok || hasRegion && !slices.Contains(strings.Fields(lang.regions), region) {
		return locale{}, false
	}
	return locale{code, hasRegion || treepath.OneOf(code, "zh", "ja", "ko", "ru", "fr")}, true
}

// originalOf returns the existing file that f translates, or "".
func (c *Corpus) originalOf(f *File) string {
	for _, guess := range slices.Concat(originalsByName(f.Path), originalsByFolder(f.Path)) {
		if guess.path == f.Path || !c.disk.Has(guess.path) {
			continue
		}
		// fr/AGENTS.md may be the instructions for a French site, and English is
		// the translation only when the unmarked file is in another language.
		if guess.certain && guess.code != "en" && f.Kind != agents.Memory {
			return guess.path
		}
		if original := c.Lookup(guess.path); original != nil && translates(f.Doc, original.Doc, guess.code) {
			return guess.path
		}
	}
	return ""
}

type original struct {
	path string
	locale
}

// englishNames returns what an original's path may have in place of the code.
func (l locale) englishNames() []string {
	if l.code == "en" {
		return nil
	}
	return []string{"en", "EN", "en-US", "en-us", "en_US"}
}

// originalsByName handles README.zh-CN.md, README_ja.md and guide-de.md.
func originalsByName(p string) []original {
	var guesses []original
	name, folder, ext := treepath.Stem(p), path.Dir(p), path.Ext(p)
	for n := max(1, len(name)-len(".zh-hans")); n < len(name); n++ {
		if !strings.ContainsRune("._-", rune(name[n])) {
			continue
		}
		if loc, ok := parseLocale(name[n+1:]); ok {
			loc.certain = loc.certain || name[n] == '.' && treepath.OneOf(loc.code, "de", "es", "pt")
			guesses = append(guesses, original{path.Join(folder, name[:n]+ext), loc})
			for _, english := range loc.englishNames() {
				guesses = append(guesses, original{path.Join(folder, name[:n+1]+english+ext), loc})
			}
			// docs/README.ja.md and i18n/README.ja.md often translate the README above.
			if treepath.OneOf(name[:n], "README") && (isTranslationsFolder(path.Base(folder)) || agents.InDocs(p)) {
				guesses = append(guesses, original{name[:n] + ext, loc})
			}
		}
	}
	return guesses
}

// originalsByFolder handles docs/ja/guide.md and i18n/ja/guide.md.
func originalsByFolder(p string) []original {
	var guesses []original
	for folder, name := range treepath.Descend(path.Dir(p)) {
		loc, ok := parseLocale(name)
		if !ok {
			continue
		}
		parent, rest := path.Dir(folder), treepath.Below(p, folder)
		gathered := isTranslationsFolder(path.Base(parent))
		loc.certain = loc.certain || gathered || agents.InDocs(folder) && treepath.OneOf(loc.code, "de", "es", "pt")
		add := func(names ...string) { guesses = append(guesses, original{path.Join(names...), loc}) }
		add(parent, rest)
		for _, english := range loc.englishNames() {
			add(parent, english, rest)
		}
		if gathered || agents.InDocs(folder) {
			add(path.Dir(parent), rest)
			add(path.Dir(parent), "docs", strings.TrimPrefix(rest, "docusaurus-plugin-content-docs/current/"))
			add(rest)
		}
	}
	return guesses
}

func isTranslationsFolder(name string) bool {
	return treepath.OneOf(name, "i18n", "l10n", "locale", "locales", "translations", "translation")
}

// translates reports whether doc reads as the language and original does not.
func translates(doc, original *segment.Document, code string) bool {
	const margin = 0.05
	lead := shareOf(doc, languages[code]) - shareOf(original, languages[code])
	if code == "en" {
		return lead < -margin
	}
	return lead > margin
}

// shareOf returns how much of the opening prose of doc marks it as lang.
func shareOf(doc *segment.Document, lang language) float64 {
	const enoughWords = 500
	common := strings.Fields(lang.words)
	marked, total := 0, 0
	for _, part := range doc.Parts {
		if part.Kind == segment.Code || total > enoughWords {
			continue
		}
		for word := range strings.FieldsFuncSeq(string(doc.Source[part.Start:part.End]), func(r rune) bool { return !unicode.IsLetter(r) }) {
			foreign := len(common) == 0 && !isASCII(word)
			if total++; foreign || treepath.OneOf(word, common...) {
				marked++
			}
		}
	}
	return float64(marked) / float64(max(total, 1))
}
