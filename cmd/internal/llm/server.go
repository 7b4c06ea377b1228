package llm

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	maxRetries = 4
	maxWait    = time.Minute
	// maxResponseBytes has room for a batch of the widest vectors.
	maxResponseBytes = 32 << 20
)

// A server is the HTTP client under every SDK, so that all back ends retry,
// fail and guard their key alike.
type server struct {
	endpoint
	secrets  secrets
	retrying *retryablehttp.Client
}

func newServer(cfg Config, at endpoint) *server {
	s := &server{endpoint: at, secrets: findSecrets(cfg.Getenv)}
	s.retrying = &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport: wholeBodies{cfg.transport},
			// A redirect would carry the user's text, and maybe the key, to a place they never named.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax:     maxRetries,
		RetryWaitMin: cfg.firstWait,
		RetryWaitMax: maxWait,
		CheckRetry:   s.check,
		Backoff:      backoff,
		ErrorHandler: giveUp,
	}
	return s
}

// Do returns a response only if it is a success.
func (s *server) Do(req *http.Request) (*http.Response, error) {
	repeatable, err := retryablehttp.FromRequest(req)
	if err != nil {
		return nil, err
	}
	return s.retrying.Do(repeatable)
}

// check says what went wrong with an attempt, and whether another may do better.
func (s *server) check(ctx context.Context, resp *http.Response, err error) (retry bool, _ error) {
	switch {
	case err == nil:
		return s.checkResponse(resp)
	case ctx.Err() != nil:
		return false, ctx.Err()
	case errors.Is(err, errOversized):
		return false, errOversized
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	detail := s.secrets.quote(err.Error())
	if !unreachable(err) {
		return true, fmt.Errorf("the connection to %s failed: %s", s.host, detail)
	}
	fix := "check the address and the network, and that the server is running"
	if s.kind == "ollama" {
		fix = "start it with `ollama serve`, or check the address"
	}
	// A lookup or a dial that timed out may work next time; if it never does, the run stops.
	slow, ok := errors.AsType[net.Error](err)
	return ok && slow.Timeout(), permanentError{fmt.Sprintf("cannot reach %s: %s", s.host, detail), fix}
}

// unreachable reports whether no connection could be set up at all.
func unreachable(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	return ok && (op.Op == "dial" || op.Op == "proxyconnect") || untrusted || notTLS || errors.Is(err, http.ErrSchemeMismatch)
}

// unreadable explains an SDK's failure to make sense of a successful response.
func (s *server) unreadable(detail string) error {
	return fmt.Errorf("%s sent a response that is not of the %s API: %s", s.host, s.kind, s.secrets.quote(detail))
}

func backoff(first, longest time.Duration, attempt int, resp *http.Response) time.Duration {
	wait := first << attempt
	// Jitter keeps parallel calls from coming back together.
	wait += rand.N(wait/4 + 1)
	if resp != nil {
		wait = max(wait, retryAfter(resp.Header))
	}
	return min(wait, longest)
}

// retryAfter is how long the server asks to be left alone, if it says.
func retryAfter(h http.Header) time.Duration {
	const year = 365 * 24 * 60 * 60 // keeps the conversions from overflowing
	if ms, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return time.Duration(min(ms/1000, year) * float64(time.Second))
	}
	if seconds, err := strconv.ParseFloat(h.Get("Retry-After"), 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, year) * float64(time.Second))
	}
	if date, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return time.Until(date)
	}
	return 0
}

func giveUp(_ *http.Response, err error, attempts int) (*http.Response, error) {
	if attempts > 1 {
		err = fmt.Errorf("after %d attempts: %w", attempts, err)
	}
	return nil, callError{err}
}

// A callError has been worded by this package, so it can be told from an SDK's own.
type callError struct{ error }

func (e callError) Unwrap() error { return e.error }

// fromSDK recovers the server's error from whatever an SDK wrapped it in.
func (s *server) fromSDK(err error) error {
	if ours, ok := errors.AsType[callError](err); ok {
		return ours.error
	}
	return s.unreadable(err.Error())
}

// wholeBodies reads each response into memory, up to a limit, so that a
// connection lost halfway is retried and an error under HTTP 200 can be seen.
type wholeBodies struct{ next http.RoundTripper }

type wholeBody struct {
	io.ReadCloser
	data []byte
}

func (t wholeBodies) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxResponseBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxResponseBytes && resp.StatusCode == http.StatusOK {
		return nil, errOversized
	}
	resp.Body = wholeBody{io.NopCloser(bytes.NewReader(data)), data}
	return resp, nil
}
