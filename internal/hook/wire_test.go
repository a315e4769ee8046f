package hook

import (
	"bytes"
	"testing"
)

// Whatever is accepted as a reply is exactly what a session would have written for it.
func FuzzReply(f *testing.F) {
	for _, seed := range []string{"tyba\x01P\x00\x00\x00\x02{}", "tyba\x01D\x00\x00\x00\x03\x00no", "tyba\x01D\x00\x00\x00\x01\x00", "tyba\x01H", ""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		k, body, err := readFrame(bytes.NewReader(data), 1<<10)
		if err != nil {
			return
		}
		reply, err := parseReply(k, body)
		if err != nil {
			return
		}
		var written bytes.Buffer
		if err := WriteReply(&written, reply); err != nil || !bytes.HasPrefix(data, written.Bytes()) {
			t.Errorf("%q was read as %+v, which is written %q (%v)", data, reply, written.Bytes(), err)
		}
		if !reply.Pass && reply.Reason == "" {
			t.Errorf("%q is a denial without a reason", data)
		}
	})
}
