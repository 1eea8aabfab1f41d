package puffin_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pierrec/lz4/v4"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/puffin"
	"github.com/bergscope/bergscope/internal/filetest"
	"github.com/bergscope/bergscope/internal/testenv"
)

func TestCorpusBitmaps(t *testing.T) {
	var expected map[string]struct {
		Count         int64
		Sum, Min, Max string
		Invalid       string
	}
	if err := json.Unmarshal(filetest.Bytes(t, testenv.Corpus(t), "bitmaps", "expected.json"), &expected); err != nil || len(expected) == 0 {
		t.Fatalf("no expectations: %v", err)
	}
	for name, want := range expected {
		t.Run(name, func(t *testing.T) {
			data := filetest.Bytes(t, testenv.Corpus(t), "bitmaps", name)
			positions, err := puffin.DecodeBitmap(data)
			if strings.HasSuffix(name, "-position-index.bin") {
				file, _ := filetest.InMemory(slices.Concat([]byte("before"), data, []byte("PFA1")))
				positions, err = puffin.ReadDeletionVector(t.Context(), file, 6, int64(len(data)))
			}
			if (err != nil) != (want.Invalid != "") {
				t.Fatalf("got the error %v, want %q", err, want.Invalid)
			}
			if err != nil {
				return
			}
			all, sum := slices.Collect(positions.Positions()), uint64(0)
			for _, position := range all {
				sum += position
			}
			if positions.Cardinality() != want.Count || strconv.FormatUint(sum, 10) != want.Sum ||
				len(all) > 0 && fmt.Sprint(all[0], all[len(all)-1]) != want.Min+" "+want.Max {
				t.Errorf("got %d positions with the sum %d, want %+v", len(all), sum, want)
			}
		})
	}
}

func readBlobs(t *testing.T, data []byte) (*puffin.Footer, []string, error) {
	file, _ := filetest.InMemory(data)
	footer, err := puffin.ReadFooter(t.Context(), file)
	if err != nil {
		return nil, nil, err
	}
	var blobs []string
	for _, blob := range footer.Blobs {
		content, err := puffin.ReadBlob(t.Context(), file, blob)
		if err != nil {
			return nil, nil, err
		}
		blobs = append(blobs, string(blob.Type)+": "+string(content))
	}
	return footer, blobs, nil
}

func TestCorpusFiles(t *testing.T) {
	samples := []string{
		"some-blob: abcdefghi",
		"some-other-blob: some blob \x00 binary data 🤯 that is not very very very very very very long, is it?",
	}
	for name, want := range map[string][]string{
		"empty-puffin-uncompressed.bin":          nil,
		"sample-metric-data-uncompressed.bin":    samples,
		"sample-metric-data-compressed-zstd.bin": samples,
	} {
		footer, blobs, err := readBlobs(t, filetest.Bytes(t, testenv.Corpus(t), "puffin", name))
		if err != nil || !slices.Equal(blobs, want) || want != nil && footer.Properties["created-by"] != "Test 1234" {
			t.Errorf("%s: got %+v, %q, %v", name, footer, blobs, err)
		}
	}
}

func TestLZ4BlobUnderALongFooter(t *testing.T) {
	var blob bytes.Buffer
	writer := lz4.NewWriter(&blob)
	if _, err := writer.Write([]byte("sketch")); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	footer := fmt.Sprintf(`{"blobs":[{"type":"t","offset":4,"length":%d,"compression-codec":"lz4"}],"properties":{"long":%q}}`,
		blob.Len(), strings.Repeat("x", 200_000))
	data := binary.LittleEndian.AppendUint64([]byte("PFA1"+blob.String()+"PFA1"+footer), uint64(len(footer)))
	if _, blobs, err := readBlobs(t, append(data, "PFA1"...)); err != nil || !slices.Equal(blobs, []string{"t: sketch"}) {
		t.Errorf("got %q, %v", blobs, err)
	}
}

func TestDamageNamesTheFile(t *testing.T) {
	check := func(what string, at int, err error) {
		if e := api.AsError(err); e == nil || e.Code != api.Corrupt || e.File != filetest.Name {
			t.Fatalf("%s at %d gave %v", what, at, err)
		}
	}
	whole := filetest.Bytes(t, testenv.Corpus(t), "puffin", "sample-metric-data-uncompressed.bin")
	for at := range whole {
		_, _, err := readBlobs(t, whole[:at])
		check("a cut", at, err)
	}
	vector := filetest.Bytes(t, testenv.Corpus(t), "bitmaps", "all-container-types-position-index.bin")
	for at := range vector {
		damaged := bytes.Clone(vector)
		damaged[at] ^= 0x10
		file, _ := filetest.InMemory(damaged)
		_, err := puffin.ReadDeletionVector(t.Context(), file, 0, int64(len(vector)))
		check("a flipped bit", at, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(filetest.Bytes(f, testenv.Corpus(f), "bitmaps", "64mapspreadvals.bin"))
	f.Add(filetest.Bytes(f, testenv.Corpus(f), "bitmaps", "all-container-types-position-index.bin")[8:90])
	f.Add(filetest.Bytes(f, testenv.Corpus(f), "puffin", "sample-metric-data-compressed-zstd.bin"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, _, err := readBlobs(t, data); api.CodeOf(err) == api.Internal {
			t.Errorf("the error has no code: %v", err)
		}
		if positions, err := puffin.DecodeBitmap(data); err == nil {
			for position := range positions.Positions() {
				positions.Contains(position)
				break
			}
		}
	})
}
