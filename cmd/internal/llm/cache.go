package llm

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"dedupe/cmd/internal/textfile"
)

// cacheVersion names the top folder and opens each entry, so releases with
// different formats can share a cache folder.
const cacheVersion = "v1"

// maxEntryBytes leaves room for the escapes in a reply of the largest size.
const maxEntryBytes = 8 * maxReplyBytes

// A cache keeps one model's entries, a file each: a line with the version and a
// checksum, then the payload. Files appear by rename, so processes need no
// lock. They are not synced, since the checksum makes a torn one a miss.
type cache struct {
	dir string // empty for no cache

	mu      sync.Mutex
	held    map[string][]byte // entries that could not go to disk
	failure error
}

func newCache(root, section string, s spec, baseURL string) *cache {
	c := &cache{held: map[string][]byte{}}
	if root != "" {
		// The model is hashed because a command line may hold a secret.
		c.dir = filepath.Join(root, cacheVersion, section, s.kind+"-"+digest(s.model, baseURL)[:16])
	}
	return c
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}

func (c *cache) path(key string) string {
	name := digest(key)
	return filepath.Join(c.dir, name[:2], name[2:32])
}

func entryHeader(key string, payload []byte) string {
	return "dedupe-cache " + cacheVersion + " " + digest(key, string(payload))
}

func (c *cache) get(key string) ([]byte, bool) {
	c.mu.Lock()
	payload, ok := c.held[key]
	c.mu.Unlock()
	if ok || c.dir == "" {
		return payload, ok
	}
	data, err := textfile.ReadBytes(c.path(key), maxEntryBytes)
	header, payload, _ := bytes.Cut(data, []byte("\n"))
	return payload, err == nil && string(header) == entryHeader(key, payload)
}

// put stores an entry. If the disk refuses it, this process still remembers it.
func (c *cache) put(key string, payload []byte) {
	if c.dir == "" {
		return
	}
	err := replaceFile(c.path(key), append([]byte(entryHeader(key, payload)+"\n"), payload...))
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		delete(c.held, key)
		return
	}
	c.held[key] = payload
	if c.failure == nil {
		c.failure = err
	}
}

// hold is put for an entry that this process needs even when there is no cache.
func (c *cache) hold(key string, payload []byte) {
	c.mu.Lock()
	c.held[key] = payload
	c.mu.Unlock()
	c.put(key, payload)
}

func replaceFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return textfile.Replace(path, 0o600, func(w io.Writer) error { _, err := w.Write(data); return err })
}

func (c *cache) remove(key string) error {
	c.mu.Lock()
	delete(c.held, key)
	c.mu.Unlock()
	if c.dir == "" {
		return nil
	}
	err := os.Remove(c.path(key))
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return fmt.Errorf("cannot drop a cached reply: %w; delete that file", err)
}

func (c *cache) writeErr() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.failure
}

func (c *cache) reply(key string) (reply, bool) {
	var r reply
	payload, ok := c.get(key)
	// Caches from earlier releases may hold empty replies.
	ok = ok && json.Unmarshal(payload, &r) == nil && !r.empty()
	return r, ok
}

func (r reply) encode() []byte {
	payload, _ := json.Marshal(r) // two strings always encode
	return payload
}

// vector returns nil for a miss. The payload is little-endian float32s.
func (c *cache) vector(text string) []float32 {
	payload, ok := c.get(text)
	if !ok || len(payload) < 4 {
		return nil
	}
	v := make([]float32, len(payload)/4)
	for i := range v {
		v[i] = math.Float32frombits(binary.LittleEndian.Uint32(payload[4*i:]))
	}
	return v
}

func (c *cache) putVector(text string, v []float32) {
	payload := make([]byte, 0, 4*len(v))
	for _, x := range v {
		payload = binary.LittleEndian.AppendUint32(payload, math.Float32bits(x))
	}
	c.put(text, payload)
}
