package llm

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func TestCacheKeyIsModelEndpointAndContent(t *testing.T) {
	cfg, m := inMemory(isolated(t, "openai:m", allKeys), respond(200, openAIBody(goodReply, "stop")))
	wantReply(t, open(t, cfg), question("ab"), goodReply)

	again, newMarker := open(t, cfg), question("ab")
	newMarker.User += " 7f3a"
	wantReply(t, again, newMarker, goodReply)
	if u := again.Usage(); u != (Usage{CacheHits: 1}) || len(m.requests()) != 1 {
		t.Errorf("second run: %+v after %d requests", u, len(m.requests()))
	}

	otherModel, otherServer, none := cfg, cfg, cfg
	otherModel.Spec, otherServer.BaseURL, none.CacheDir = "openai:n", "https://models.example/v1", ""
	uncached := open(t, none)
	wantReply(t, uncached, question("ab"), goodReply)
	for i, c := range []*Client{open(t, otherModel), open(t, otherServer), uncached} {
		if c.Cached(question("ab")) {
			t.Errorf("client %d has the reply", i)
		}
	}
	if again.Cached(question("cd")) {
		t.Error("another question has the reply")
	}

	must(t, again.Forget("ab"))
	must(t, again.Forget("ab"))
	if open(t, cfg).Cached(question("ab")) {
		t.Error("the reply outlived Forget")
	}
}

func TestDeclinedReplyIsNotAskedAgain(t *testing.T) {
	cfg, m := onLoopback(t, "openai:m", respond(200, openAIBody("{", "length")))
	wantFailure(t, cfg, ErrDeclined, cutOff)
	wantFailure(t, cfg, ErrDeclined, cutOff)
	if n := len(m.requests()); n != 1 {
		t.Errorf("%d requests, want 1", n)
	}
}

type backendFunc func(context.Context, Request) (reply, error)

func (f backendFunc) ask(ctx context.Context, r Request) (reply, error) { return f(ctx, r) }

func TestReplyThatArrivesWithTheInterruptIsKept(t *testing.T) {
	cfg := isolated(t, "ollama:m", nil)
	ctx, interrupt := context.WithCancel(t.Context())
	c := open(t, cfg)
	c.backend = backendFunc(func(context.Context, Request) (reply, error) {
		interrupt()
		return reply{Text: goodReply}, nil
	})
	_, err := c.Ask(ctx, question("ab"))
	must(t, err)
	wantReply(t, open(t, cfg), question("ab"), goodReply)
}

func TestUnwritableCacheLosesNoReply(t *testing.T) {
	cfg, m := onLoopback(t, "openai:m", compatibleContract.serve)
	cfg.CacheDir = filepath.Join(cfg.CacheDir, "file")
	must(t, os.WriteFile(cfg.CacheDir, nil, 0o600))
	c := open(t, cfg)
	wantReply(t, c, question("ab"), goodReply)
	wantReply(t, c, question("ab"), goodReply)
	wantError(t, c.CacheErr(), nil, cfg.CacheDir)
	if must(t, c.Forget("ab")); c.Cached(question("ab")) || len(m.requests()) != 1 {
		t.Errorf("still cached, or %d requests", len(m.requests()))
	}
}

func TestClientsShareACache(t *testing.T) {
	cfg, _ := onLoopback(t, "openai:m", compatibleContract.serve)
	clients := []*Client{open(t, cfg), open(t, cfg)}
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			for key := range 10 {
				if got, err := clients[i%2].Ask(t.Context(), question(fmt.Sprint(key))); got != goodReply {
					t.Errorf("got %q, %v", got, err)
				}
			}
		})
	}
	wg.Wait()
	if u, files := clients[0].Usage(), filesIn(t, cfg.CacheDir); u.Calls+u.CacheHits != 40 || len(files) != 10 {
		t.Errorf("usage %+v, %d files", u, len(files))
	}
}

func TestEntriesRoundTripAndAnyDamageIsAMiss(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		must(t, seed.Set("1"))
	}
	c := newCache(t.TempDir(), "replies", spec{"openai", "m"}, "")
	rapid.Check(t, func(rt *rapid.T) {
		key, want := rapid.String().Draw(rt, "key"), reply{Text: "{" + rapid.String().Draw(rt, "text")}
		c.put(key, want.encode())
		if got, ok := c.reply(key); !ok || got != want {
			rt.Fatalf("got %+v, %v", got, ok)
		}
		data, err := os.ReadFile(c.path(key))
		must(t, err)
		at := rapid.IntRange(0, len(data)-1).Draw(rt, "at")
		if rapid.Bool().Draw(rt, "truncate") {
			data = data[:at]
		} else {
			data[at] ^= rapid.ByteMin(1).Draw(rt, "flip")
		}
		must(t, os.WriteFile(c.path(key), data, 0o600))
		if got, ok := c.reply(key); ok {
			rt.Fatalf("the damaged entry gave %+v", got)
		}
	})
}

const cacheSample = "../../../testdata/formats/cache-v1"

// useSample makes the calls whose results the sample holds.
func useSample(t *testing.T, cfg Config) {
	c := open(t, cfg)
	wantReply(t, c, question("01"), goodReply)
	_, err := c.Ask(t.Context(), question("02"))
	wantError(t, err, ErrDeclined, cutOff)
	if got := embedAll(t, openEmbedder(t, cfg), []string{"Run the tests."}); !slices.Equal(got[0], []float32{0.6, 0.8}) {
		t.Errorf("got the vector %v", got[0])
	}
}

func TestCacheV1Sample(t *testing.T) {
	reading := isolated(t, "ollama:m", nil)
	must(t, os.CopyFS(reading.CacheDir, os.DirFS(cacheSample)))
	writing, _ := inMemory(isolated(t, "ollama:m", nil), inTurn(
		respond(200, ollamaBody(goodReply, "stop")),
		respond(200, ollamaBody("{", "length")),
		respond(200, `{"embeddings":[[3,4]]}`),
	))
	useSample(t, writing)
	useSample(t, reading)
	sample := filesIn(t, cacheSample)
	maps.DeleteFunc(sample, func(path, _ string) bool { return !strings.HasPrefix(path, "v1/") })
	if written := filesIn(t, writing.CacheDir); !maps.Equal(written, sample) {
		t.Errorf("the format changed without a new version:\n%q", written)
	}
}
