package textfile

import (
	"errors"
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for _, test := range []struct {
		name, raw, want string
		err             error
	}{
		{"UTF-8", "é\r\n", "é\r\n", nil},
		{"UTF-8 with a mark", Mark + "é", "é", nil},
		{"UTF-16, little end first", "\xff\xfe\xe9\x00", "é", nil},
		{"UTF-16, big end first", "\xfe\xff\x00\xe9", "é", nil},
		{"UTF-16 without a mark", "a\x00b\x00", "", ErrBinary},
		{"Latin-1", "caf\xe9 noir", "", ErrEncoding},
		{"Latin-1 behind a UTF-8 mark", Mark + "caf\xe9 noir", "", ErrEncoding},
	} {
		if got, err := Decode([]byte(test.raw)); string(got) != test.want || !errors.Is(err, test.err) {
			t.Errorf("%s: got %q, %v", test.name, got, err)
		}
	}
}

func TestReadAllStopsAtTheLimit(t *testing.T) {
	if got, err := ReadAll(strings.NewReader(Mark+"fits"), 7); string(got) != "fits" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	long := strings.NewReader(strings.Repeat("x", 100))
	if _, err := ReadAll(long, 7); !errors.Is(err, ErrTooLarge) || long.Len() != 92 {
		t.Errorf("got %v with %d bytes unread", err, long.Len())
	}
}
