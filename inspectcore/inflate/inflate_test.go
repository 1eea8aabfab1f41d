package inflate_test

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/inflate"
)

// content has skewed literals, whose rarest get long codes, and repeats at every distance.
func content(rng *rand.Rand, size int) []byte {
	var data []byte
	for skew := 1 + 40*rng.Float64(); len(data) < size; {
		if len(data) == 0 || rng.IntN(8) > 0 {
			data = append(data, byte(rng.ExpFloat64()*skew))
			continue
		}
		distance := 1 + rng.IntN(min(len(data), 1<<rng.IntN(16)))
		for range rng.IntN(1 << rng.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data
}

func deflate(t testing.TB, data []byte, level int) []byte {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, level)
	_, first := w.Write(data[:len(data)/3])
	flushed := w.Flush()
	_, second := w.Write(data[len(data)/3:])
	if err := errors.Join(first, flushed, second, w.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestInflatesWhatTheStandardLibraryDeflates(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var z inflate.Inflater
	for i := range 300 {
		want := content(rng, rng.IntN(1<<rng.IntN(19)))
		packed := deflate(t, want, i%12+flate.HuffmanOnly)
		if got, err := z.Inflate(append(packed, "junk"[:i%4]...), len(want)); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("stream %d: got %d bytes, %v; want %d", i, len(got), err, len(want))
		}
		if _, err := z.Inflate(packed[:rng.IntN(len(packed))], 1<<20); !errors.Is(err, inflate.ErrTruncated) {
			t.Fatalf("the start of stream %d gave %v", i, err)
		}
		if _, err := new(inflate.Inflater).Inflate(packed, len(want)/2); len(want) > 0 && !errors.Is(err, inflate.ErrTooLarge) {
			t.Fatalf("stream %d under half its size gave %v", i, err)
		}
	}
}

// It accepts just what the standard library does, with the same content.
func FuzzInflate(f *testing.F) {
	rng := rand.New(rand.NewPCG(1, 2))
	for level := flate.HuffmanOnly; level <= flate.BestCompression; level++ {
		f.Add(deflate(f, content(rng, 1<<(level+2)), level))
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		const limit = 1 << 20
		want, wantErr := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), limit+1))
		got, err := new(inflate.Inflater).Inflate(packed, limit)
		if valid := wantErr == nil && len(want) <= limit; valid != (err == nil) || valid && !bytes.Equal(got, want) {
			t.Errorf("got %d bytes, %v; want %d, %v", len(got), err, len(want), wantErr)
		}
	})
}
