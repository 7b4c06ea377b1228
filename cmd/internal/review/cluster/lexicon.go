package cluster

import (
	"strings"
	"sync"
)

// stopWords carry grammar or hedging, not meaning.
var stopWords = setOf(strings.Fields(`a about above actually after again all already also always an and another any are
	as at be because been before being below between both but by can cannot could currently did do does doing
	doesn don e each eg either etc even every for from further g had has have having here how however i ie if
	in instead into is isn it its just like likely line lines may maybe me might more most much must my no nor not now of
	off on once one only onto or other otherwise our out over own per perhaps please possible possibly potential
	potentially probably rather s same seem seems shall should since so some still such t than that the their them
	then there therefore these they this those though through thus to too under until up upon us very via was we
	were what when where whether which while who whose why will with within without won would yet you your`))

// commonWords turn up in findings about anything. Document frequency would
// show that in a large input, but not in an input of three findings.
var commonWords = setOf(stems(`add allow appear argument avoid bad behavior behaviour break bug call caller case cause
	change check class code consider contain correct create critical data defect ensure error exist expect fail
	failure field file fix function get give handle happen implement implementation include incorrect input introduce
	issue lack lead logic make mean method missing need never new object occur operation parameter pass path
	prevent problem produce proper properly provide request require result return risk run runtime set take throw
	try unexpected use user value variable vulnerability vulnerable way work wrong`))

// synonyms maps each word to the first of its row.
var synonyms = firstOfRow(`
	null nil none undefined nullable nullptr
	crash panic segfault
	ignore discard swallow unchecked
	concatenate concatenation interpolate interpolation splice
	sanitize sanitise unsanitized unsanitised escape unescaped
	validate validation unvalidated verify
	delete remove deletion removal
	duplicate twice redundant
	argument arg param parameter
	config configuration
	database db
	error err exception
	function func method
	lock mutex unlocked
	concurrent concurrency simultaneous simultaneously parallel
	initialize initialise init uninitialized uninitialised
	authorize authorise authorization authorisation unauthorized unauthorised
	wrong incorrect incorrectly
	missing lack absent omit
	async asynchronous
	await unawaited
	close unclosed
	hardcode hardcoded
	regex regexp`)

// A Topic is a broad class of defect.
type Topic string

// The topics.
const (
	Security      Topic = "security"
	DataIntegrity Topic = "data-integrity"
	Performance   Topic = "performance"
	Architecture  Topic = "architecture"
	TestCoverage  Topic = "test-coverage"
	SilentFailure Topic = "silent-failure"
)

// kinds are well-known defects, each with the phrases that name it. Two
// findings of one kind need few other words in common, and findings of
// different kinds are different defects even on one line. Phrases are matched
// on stems; "not" stands for any negation, and articles and forms of "be" are
// passed over.
var kinds = []struct {
	topic   Topic
	phrases string
}{
	{Security, `sql injection, sqli, inject sql, injectable, parameterized, parameterised, prepared statement, arbitrary sql,
		concatenated into sql, concatenated into query, concatenated directly into, sql concatenation, sql string concatenation,
		sql string formatting, query built by string, query built by concatenating, query built with string, query concatenates`},
	{Security, `command injection, shell injection, arbitrary command, arbitrary shell, arbitrary code, code injection, code execution, rce`},
	{Security, `xss, cross site scripting, script injection, html injection, inject script, unescaped html`},
	{Security, `path traversal, directory traversal, arbitrary file, zip slip`},
	{Security, `ssrf, server side request forgery`},
	{Security, `csrf, cross site request forgery`},
	{Security, `authorization check, permission check, access control, privilege escalation, idor, unauthorized, unauthenticated,
		auth bypass, authentication bypass, ownership check, auth check, not authorization, not authentication`},
	{Security, `hardcoded secret, hardcoded password, hardcoded credential, hardcoded api key, hardcoded token, secret committed, credential committed, key committed,
		key hardcoded, password hardcoded, secret hardcoded, credential hardcoded, token hardcoded, committed to source`},
	{Security, `password logged, token logged, secret logged, logs password, logs token, sensitive data, sensitive information,
		information disclosure, pii, plaintext, plain text`},
	{Security, `timing attack, constant time, timing side channel`},
	{Security, `weak hash, weak cryptographic, md5, sha1, weak random, insecure random, cryptographically`},
	{DataIntegrity, `race, racy, toctou, thread safe, not atomic, non atomic, atomically, lost update, read modify write, unsynchronized,
		not lock, not holding, not synchronization, concurrent map, concurrent write, concurrent access, concurrent request`},
	{DataIntegrity, `data loss, lose data, data lost, corrupt, data integrity, not transaction, rollback, rolled back, partial write`},
	{Performance, `n+1, query per, query for each, query inside loop, query in loop, round trip`},
	{Performance, `quadratic, nested loop, linear scan, linear search, full table scan, not index, recompiled, recomputed`},
	{Performance, `unbounded, not limit, not pagination, into memory, out of memory, memory leak, grows forever, not evicted`},
	{SilentFailure, `error ignored, ignored error, ignores returned error, not checked error, error not checked, error not handled, swallow,
		unhandled error, error unhandled, error return value, error silently, silently ignored, silently fail, fail silently, silent failure, empty catch,
		check returned error, error dropped, drops error, error from, error returned by, not error handling, not error check`},
	{TestCoverage, `not test, not unit test, untested, test coverage, not covered, test gap, not regression test`},
	{Architecture, `coupling, coupled, circular dependency, circular import, layering, abstraction, single responsibility, separation of concerns`},
	{"", `null pointer, null dereference, dereference, null check, null guard, may null, can null, could null, might null, npe,
		nullpointerexception, null reference, returns null, null map, when null, if null`},
	{"", `resource leak, not closed, not released, handle leak, descriptor leak, connection leak, leaks connection, leaks file,
		left open, goroutine leak, must closed, leaked, leaking`},
	{"", `off by one, out of bounds, out of range, past end, bounds check, index not checked, indexerror, one too many, one past`},
	{"", `division by zero, divide by zero, zerodivisionerror, zero divisor`},
	{"", `overflow, underflow, wraps around`},
	{"", `deadlock`},
	{"", `infinite loop, infinite recursion, not terminate, loops forever, endless`},
	{"", `not timeout, not deadline, hang`},
	{"", `not await, unawaited, fire and forget, floating promise`},
	{"", `unused, not used, dead code, unreachable, ineffectual, not read, not effect, dead store, overwritten before`},
	{"", `case sensitive, case insensitive, case sensitivity, casing`},
	{"", `typo, misspelled, misspelt, spelling`},
	{"", `deprecated`},
	{"", `magic number`},
	{"", `rename, naming, misleading name, name misleading, descriptive name`},
}

// A kindSet has a bit for each row of kinds.
type kindSet uint64

// longestPhrase is the most words that a phrase in kinds may have.
const longestPhrase = 4

// kindOfPhrase is built on first use, to keep stemming out of the start of every command.
var kindOfPhrase = sync.OnceValue(func() map[string]kindSet {
	table := map[string]kindSet{}
	for i, kind := range kinds {
		for phrase := range strings.SplitSeq(kind.phrases, ",") {
			table[strings.Join(phraseWords(newStemmer(), strings.Fields(phrase)), " ")] |= 1 << i
		}
	}
	return table
})

var (
	negations = setOf(strings.Fields(`no not never without missing lack lacks lacking isn aren doesn don won`))
	fillers   = setOf(strings.Fields(`a an the is are was were be been being it its t s any`))
)

// phraseWords reduces lower-case words to the form in which phrases are matched.
func phraseWords(stem stemmer, words []string) []string {
	out := make([]string, 0, len(words))
	for _, word := range words {
		switch {
		case negations[word]:
			out = append(out, "not")
		case !fillers[word]:
			out = append(out, stem.term(word))
		}
	}
	return out
}

func kindsIn(words []string) (found kindSet) {
	for i := range words {
		for n := 1; n <= longestPhrase && i+n <= len(words); n++ {
			found |= kindOfPhrase()[strings.Join(words[i:i+n], " ")]
		}
	}
	return found
}

// About reports whether text names a well-known defect of the topic.
func About(text string, topic Topic) bool {
	found := read(newStemmer(), text).kinds
	for i, kind := range kinds {
		if found&(1<<i) != 0 && kind.topic == topic && topic != "" {
			return true
		}
	}
	return false
}

func setOf(words []string) map[string]bool {
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[word] = true
	}
	return set
}

func stems(text string) []string {
	words, stem := strings.Fields(text), newStemmer()
	for i, word := range words {
		words[i] = stem.term(word)
	}
	return words
}

func firstOfRow(rows string) map[string]string {
	table := map[string]string{}
	for row := range strings.Lines(rows) {
		words := strings.Fields(row)
		for _, word := range words {
			table[root(word)] = root(words[0])
		}
	}
	return table
}
