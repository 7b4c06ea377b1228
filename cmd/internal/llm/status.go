package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"dedupe/cmd/internal/memo"
)

// errFiltered is a refusal that a server reports as an HTTP error.
var errFiltered = errors.New("a content filter refused the text")

// Vendors do not agree on codes for these conditions, and some document none,
// so they are known by their wording.
var (
	overflowWords = memo.Regexp(`(?i)context[ _](length|size|window|limit)|(prompt|input|request)[^.]{0,40}too[ _](long|large)|too many tokens|maximum (number of tokens|model length)|tokens per request|less than \d+ tokens|token count[^.]*exceeds`)
	// The few wordings that mean overflow even under a status that is otherwise retried.
	certainOverflowWords = memo.Regexp(`(?i)request too large|too large to process|exceeds? (the )?(available |maximum )?context`)
	quotaWords           = memo.Regexp(`(?i)insufficient_quota|credit[ _]balance|(spend|usage)[ _]limit|billing_error`)
	filterWords          = memo.Regexp(`(?i)content_filter|content_policy_violation|invalid_prompt|flagged|(usage|content filtering) polic|can.t help with this`)
	// A throttle that passes, although its message names the limit that it is not.
	throttleWords     = memo.Regexp(`(?i)not your usage limit|temporarily limiting`)
	unknownModelWords = memo.Regexp(`(?i)model_not_found|model[^\n]{0,100}(not found|does not exist)|(unknown|invalid|not a valid) model`)
)

// A complaint is an error as a server states it.
type complaint struct {
	status  int
	message string // for the user
	whole   string // with its type and codes, for matching
}

// readComplaint finds the error in a response, even under HTTP 200.
func readComplaint(status int, body []byte) (complaint, bool) {
	var envelope struct {
		Error   json.RawMessage
		Choices []struct{ Error json.RawMessage }
	}
	_ = json.Unmarshal(body, &envelope) // a body of any other shape is quoted whole
	raw := envelope.Error
	if !present(raw) && len(envelope.Choices) > 0 {
		raw = envelope.Choices[0].Error
	}
	if !present(raw) {
		if status == http.StatusOK {
			return complaint{}, false
		}
		raw = body
	}
	var detail struct {
		Message string
		Code    json.RawMessage
	}
	if json.Unmarshal(raw, &detail.Message) != nil {
		_ = json.Unmarshal(raw, &detail)
	}
	if status == http.StatusOK {
		status = http.StatusBadGateway
		if code, err := strconv.Atoi(string(bytes.Trim(detail.Code, `"`))); err == nil && code >= 400 && code < 600 {
			status = code
		} else if overflowWords().Match(raw) {
			status = http.StatusBadRequest
		}
	}
	return complaint{status, cmp.Or(detail.Message, string(raw), http.StatusText(status)), string(raw)}, true
}

func present(raw json.RawMessage) bool {
	switch string(raw) {
	case "", "null", "false", `""`, "{}":
		return false
	}
	return true
}

func (s *server) checkResponse(resp *http.Response) (retry bool, _ error) {
	var body []byte
	if whole, ok := resp.Body.(wholeBody); ok {
		body = whole.data
	}
	if resp.StatusCode/100 == 3 {
		cause := fmt.Sprintf("%s redirects to %s", s.host, s.secrets.quote(resp.Header.Get("Location")))
		return false, permanentError{cause, "redirects are not followed, so give the final address as the base URL"}
	}
	c, failed := readComplaint(resp.StatusCode, body)
	if !failed {
		if bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) {
			return false, permanentError{s.host + " sent a web page, not JSON", s.addressFix()}
		}
		return false, nil
	}
	cause := fmt.Sprintf("HTTP %d from %s: %s", resp.StatusCode, s.host, s.secrets.quote(c.message))
	if err := s.final(c, cause); err != nil {
		return false, err
	}
	if wait := retryAfter(resp.Header); wait > maxWait {
		return false, permanentError{cause, fmt.Sprintf("it asks for a pause of %v, so run again after that", wait.Round(time.Second))}
	}
	if c.status == http.StatusTooManyRequests {
		cause += "; lower --jobs"
	}
	return resp.Header.Get("X-Should-Retry") != "false", errors.New(cause)
}

func outOfQuota(said string) bool {
	return quotaWords().MatchString(said) && !throttleWords().MatchString(said)
}

func transient(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return status >= 500 && status != http.StatusNotImplemented
}

// final returns the error for a complaint that a retry would not cure, or nil.
func (s *server) final(c complaint, cause string) error {
	switch {
	case c.status == http.StatusUnauthorized:
		return permanentError{cause, s.keyFix()}
	case c.status == http.StatusPaymentRequired || outOfQuota(c.whole):
		return permanentError{cause, "add credit or raise the account's limit, or choose another model"}
	case c.status == http.StatusRequestEntityTooLarge || certainOverflowWords().MatchString(c.whole):
		return tooLong(cause)
	case transient(c.status):
		return nil
	case overflowWords().MatchString(c.whole):
		return tooLong(cause)
	case filterWords().MatchString(c.whole):
		return fmt.Errorf("%w (%s)", errFiltered, cause)
	case unknownModelWords().MatchString(c.whole):
		return permanentError{cause, s.modelFix()}
	case c.status == http.StatusForbidden:
		return permanentError{cause, s.keyFix()}
	case c.status == http.StatusNotFound && s.vendor:
		return permanentError{cause, s.modelFix()}
	case c.status == http.StatusNotFound || c.status == http.StatusMethodNotAllowed:
		return permanentError{cause, s.addressFix()}
	}
	return rejectedError{permanentError{cause, "choose a model and server that support this request"}}
}

func (s *server) keyFix() string {
	if s.key == "" {
		return "no key was sent: set " + s.keyVar + ", which goes only to a base URL"
	}
	return "check the key in " + s.keyVar + " and what it may use"
}

func (s *server) modelFix() string {
	if s.kind == "ollama" {
		return "fetch the model with `ollama pull " + s.model + "`"
	}
	return fmt.Sprintf("check the model name %q", s.model)
}

func (s *server) addressFix() string {
	if s.kind == "openai" {
		return "check the model name and the base URL, which usually ends in /v1"
	}
	return "check the model name and the base URL"
}
