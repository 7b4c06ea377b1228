package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"dedupe/cmd/internal/review/finding"
)

// An object is a JSON object from which fields are taken one by one, so that
// what remains is the finding's extra. Models write these files, so a number
// may come as a string, and a key in any letter case. A value that makes no
// sense is recorded as a problem of the review and read as absent.
//
// Methods that take several keys use the first that has a value.
type object struct {
	review *Review
	where  string // the way to the object, such as findings[2]
	fields map[string]json.RawMessage
}

func (r *Review) object(raw json.RawMessage, where string) (object, bool) {
	o := object{review: r, where: where}
	if r.Excess != nil {
		return o, false
	}
	if json.Unmarshal(raw, &o.fields) != nil || o.fields == nil {
		o.fail("", "is %.40s, not an object", raw)
		return o, false
	}
	return o, true
}

func (o object) at(key string) string { return strings.Trim(o.where+"."+key, ".") }

func (o object) fail(key, format string, args ...any) {
	o.review.problem(fmt.Errorf("%s %s", cmp.Or(o.at(key), "a record"), fmt.Sprintf(format, args...)))
}

// spelling returns the key as the object spells it, or "".
func (o object) spelling(key string) (found string) {
	if _, ok := o.fields[key]; ok {
		return key
	}
	for other := range o.fields {
		if strings.EqualFold(other, key) && other > found {
			found = other
		}
	}
	return found
}

func (o object) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return o.spelling(key) != "" })
}

func (o object) peek(keys ...string) (string, json.RawMessage) {
	for _, key := range keys {
		if key = o.spelling(key); key != "" && string(o.fields[key]) != "null" && string(o.fields[key]) != `""` {
			return key, o.fields[key]
		}
	}
	return "", nil
}

func (o object) take(keys ...string) (string, json.RawMessage) {
	key, raw := o.peek(keys...)
	if raw == nil {
		for _, empty := range keys {
			delete(o.fields, empty)
		}
	}
	delete(o.fields, key)
	return key, raw
}

func (o object) isObject(key string) bool {
	_, raw := o.peek(key)
	return raw != nil && raw[0] == '{'
}

// scalar returns a string's content, or a number or boolean as written.
func scalar(raw json.RawMessage) (string, bool) {
	var text string
	if len(raw) == 0 || json.Unmarshal(raw, &text) == nil {
		return text, true
	}
	return string(raw), raw[0] != '{' && raw[0] != '['
}

// flatten returns any value as prose.
func flatten(raw json.RawMessage) string {
	if text, ok := scalar(raw); ok {
		return strings.TrimSpace(text)
	}
	var parts []string
	var elements []json.RawMessage
	var fields map[string]json.RawMessage
	if json.Unmarshal(raw, &elements) == nil {
		for _, element := range elements {
			parts = append(parts, flatten(element))
		}
	} else if json.Unmarshal(raw, &fields) == nil {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			parts = append(parts, key+": "+flatten(fields[key]))
		}
	}
	return strings.Join(parts, "; ")
}

func (o object) text(keys ...string) string {
	key, raw := o.take(keys...)
	text, ok := scalar(raw)
	if !ok {
		o.fail(key, "is not text")
		return ""
	}
	return strings.TrimSpace(text)
}

// loose takes a value of any shape as prose.
func (o object) loose(keys ...string) string {
	_, raw := o.take(keys...)
	return flatten(raw)
}

// shown is like loose, but leaves the field among the extras.
func (o object) shown(keys ...string) string {
	_, raw := o.peek(keys...)
	return flatten(raw)
}

func parseNumber(text string) (float64, bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "%")), 64)
	return n, err == nil && math.Abs(n) <= math.MaxInt32
}

func (o object) integer(keys ...string) int {
	key, raw := o.take(keys...)
	if raw == nil {
		return 0
	}
	n, ok := parseNumber(flatten(raw))
	if !ok {
		o.fail(key, "is %.40s, not a number", raw)
		return 0
	}
	return int(n)
}

// index takes a position in an array of the given length.
func (o object) index(key string, length int) (int, bool) {
	_, raw := o.peek(key)
	i := o.integer(key)
	return i, raw != nil && 0 <= i && i < length
}

func (o object) flag(keys ...string) *bool {
	switch strings.ToLower(o.loose(keys...)) {
	case "true", "yes", "1":
		return new(true)
	case "false", "no", "0":
		return new(false)
	}
	return nil
}

// severity takes a severity. One that is not recognised stays among the extras.
func (o object) severity(keys ...string) finding.Severity {
	key, raw := o.peek(keys...)
	severity := o.review.rate(o.at(key), flatten(raw))
	if severity > 0 {
		o.take(key)
	}
	return severity
}

// confidence takes a figure out of 100, or a fraction of 1. A word stays among the extras.
func (o object) confidence(scale float64, keys ...string) *int {
	key, raw := o.peek(keys...)
	n, ok := parseNumber(flatten(raw))
	if !ok {
		return nil
	}
	if 0 < n && n < 1 {
		scale = 100
	}
	if n < 0 || n*scale > 100 {
		o.fail(key, "is %s, not between 0 and %g", raw, 100/scale)
		return nil
	}
	o.take(key)
	return new(int(math.Round(n * scale)))
}

// child takes a nested object. An absent one is empty.
func (o object) child(keys ...string) object {
	key, raw := o.take(keys...)
	if raw == nil {
		return object{review: o.review, where: o.at(keys[0])}
	}
	child, _ := o.review.object(raw, o.at(key))
	return child
}

// elements takes an array, or a single value in place of one.
func (o object) elements(keys ...string) (key string, elements []json.RawMessage) {
	key, raw := o.take(keys...)
	if raw != nil && json.Unmarshal(raw, &elements) != nil {
		elements = []json.RawMessage{raw}
	}
	return key, elements
}

func (o object) children(keys ...string) (children []object) {
	key, elements := o.elements(keys...)
	for i, raw := range elements {
		if child, ok := o.review.object(raw, fmt.Sprintf("%s[%d]", o.at(key), i)); ok {
			children = append(children, child)
		}
	}
	return children
}

// array is like children, for a field that nothing but an array may fill.
func (o object) array(keys ...string) []object {
	if key, raw := o.peek(keys...); raw != nil && !bytes.HasPrefix(raw, []byte("[")) {
		o.fail(key, "is not an array")
		return nil
	}
	return o.children(keys...)
}

func (o object) texts(keys ...string) (texts []string) {
	_, elements := o.elements(keys...)
	for _, raw := range elements {
		if text := flatten(raw); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}
