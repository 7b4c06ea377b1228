package classify

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	maxReplyBytes    = 1 << 20
	maxSentenceRunes = 600
)

var verdicts = []Verdict{Extract, KeepPlacement, KeepReinforcement, KeepContextual, ReconcileDrifted}

// parseVerdict reads a judge's reply. An error means that it is off the schema.
func parseVerdict(reply string) (ruling, error) {
	var (
		r       = ruling{outcome: outcome{source: SourceModel}}
		verdict string
	)
	err := decodeObject(reply,
		field("verdict", &verdict), field("rationale", &r.rationale), field("confidence", &r.confidence),
		field("counterfactual_loss", &r.loss), field("inline_mandatory", &r.inlineMandatory))
	if err != nil {
		return ruling{}, err
	}
	known := slices.IndexFunc(verdicts, func(v Verdict) bool { return strings.EqualFold(string(v), verdict) })
	r.confidence, r.rationale, r.loss = strings.ToLower(r.confidence), oneLine(r.rationale), oneLine(r.loss)
	switch {
	case known < 0:
		return ruling{}, errors.New("its verdict is not one of the five")
	case r.confidence != "high" && r.confidence != "medium" && r.confidence != "low":
		return ruling{}, errors.New("its confidence is not high, medium or low")
	case r.rationale == "":
		return ruling{}, errors.New("its rationale is empty")
	}
	r.verdict, r.drift = verdicts[known], verdicts[known] == ReconcileDrifted
	return r, nil
}

// cautious turns a valid reply that leaves room for doubt into a KEEP.
func cautious(r ruling) ruling {
	switch {
	case r.confidence == "low":
		doubted := coerced(fmt.Sprintf("Kept because the model was unsure of %s: %s", r.verdict, r.rationale))
		doubted.inlineMandatory = r.inlineMandatory
		return doubted
	case r.inlineMandatory && r.verdict == Extract:
		r.verdict = KeepContextual
	}
	return r
}

func coerced(rationale string) ruling {
	return ruling{outcome{verdict: KeepContextual, source: SourceCoerced}, "low", rationale, unknownLoss}
}

func oneLine(text string) string {
	return shortened(strings.Join(strings.Fields(text), " "), maxSentenceRunes)
}

func shortened(text string, maxRunes int) string {
	if runes := []rune(text); len(runes) > maxRunes {
		return string(runes[:maxRunes]) + "…"
	}
	return text
}

// A replyField is a key that a reply must have, and how to read its value.
type replyField struct {
	key    string
	decode func(*json.Decoder) error
}

func field[T any](key string, into *T) replyField {
	return replyField{key, func(decoder *json.Decoder) error {
		var value *T
		if err := decoder.Decode(&value); err != nil || value == nil {
			return fmt.Errorf("its %s has the wrong type", key)
		}
		*into = *value
		return nil
	}}
}

// decodeObject reads one JSON object with exactly these keys. Unlike
// json.Unmarshal it refuses a repeated key, a null and a key in another case.
func decodeObject(reply string, fields ...replyField) error {
	notObject := errors.New("it is not one JSON object")
	if len(reply) > maxReplyBytes {
		return fmt.Errorf("it is longer than %d MiB", maxReplyBytes>>20)
	}
	decoder := json.NewDecoder(strings.NewReader(unwrap(reply)))
	decoder.DisallowUnknownFields()
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return notObject
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return notObject
		}
		at := slices.IndexFunc(fields, func(f replyField) bool { return key == f.key })
		if at < 0 {
			return errors.New("it has an unknown or repeated key")
		}
		if err := fields[at].decode(decoder); err != nil {
			return err
		}
		fields = slices.Delete(fields, at, at+1)
	}
	if token, err := decoder.Token(); err != nil || token != json.Delim('}') {
		return notObject
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return notObject
	}
	if len(fields) > 0 {
		return fmt.Errorf("it lacks %s", fields[0].key)
	}
	return nil
}

// unwrap removes a leading think block and one enclosing code fence.
func unwrap(reply string) string {
	reply = strings.TrimSpace(strings.TrimPrefix(reply, "\ufeff"))
	if strings.HasPrefix(reply, "<think>") {
		_, reply, _ = strings.Cut(reply, "</think>")
		reply = strings.TrimSpace(reply)
	}
	opener, rest, _ := strings.Cut(reply, "\n")
	language, opened := strings.CutPrefix(strings.TrimSpace(opener), "```")
	if inner, closed := strings.CutSuffix(rest, "```"); opened && closed && (language == "" || strings.EqualFold(strings.TrimSpace(language), "json")) {
		return inner
	}
	return reply
}
