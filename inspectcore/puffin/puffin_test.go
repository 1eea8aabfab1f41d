package puffin_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/puffin"
	"github.com/bergscope/bergscope/internal/filetest"
	"github.com/bergscope/bergscope/internal/testenv"
)

// blobOf frames a bare bitmap as a deletion-vector-v1 blob.
func blobOf(bitmap []byte) []byte {
	body := append([]byte{0xd1, 0xd3, 0x39, 0x64}, bitmap...)
	blob := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
	return binary.BigEndian.AppendUint32(blob, crc32.ChecksumIEEE(body))
}

func readVector(t *testing.T, before string, blob []byte, after string) (*puffin.Positions, error) {
	file, _ := filetest.InMemory(slices.Concat([]byte(before), blob, []byte(after)))
	return puffin.ReadDeletionVector(t.Context(), file, int64(len(before)), int64(len(blob)))
}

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
			if !strings.HasSuffix(name, "-position-index.bin") {
				data = blobOf(data)
			}
			positions, err := readVector(t, "PFA1", data, "PFA1")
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

func TestVectorsOutsidePuffinFiles(t *testing.T) {
	blob := filetest.Bytes(t, testenv.Corpus(t), "bitmaps", "small-alternating-values-position-index.bin")
	for writer, before := range map[string]string{"DuckDB": "", "Delta": "\x01", "Delta, the second of two": "\x01" + string(blob)} {
		if positions, err := readVector(t, before, blob, ""); err != nil || !slices.Equal(slices.Collect(positions.Positions()), []uint64{1, 3, 5, 7, 9}) {
			t.Errorf("%s: got %v, %v", writer, positions, err)
		}
	}
	if _, err := readVector(t, "PFA1", blob, "PFA1{"); err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("a Puffin file that is cut in its footer gave %v", err)
	}
	file, _ := filetest.InMemory(blob)
	_, err := puffin.ReadDeletionVector(t.Context(), file, 0, 1<<30)
	if e := api.AsError(err); e == nil || e.Code != api.TooLarge || e.File != filetest.Name {
		t.Errorf("a vector of 1 GiB gave %v", err)
	}
}

func readFooter(t *testing.T, data []byte) (*puffin.Footer, error) {
	file, _ := filetest.InMemory(data)
	return puffin.ReadFooter(t.Context(), file)
}

func TestCorpusFiles(t *testing.T) {
	samples := []string{"some-blob", "some-other-blob"}
	for name, want := range map[string][]string{
		"empty-puffin-uncompressed.bin":          nil,
		"sample-metric-data-uncompressed.bin":    samples,
		"sample-metric-data-compressed-zstd.bin": samples,
	} {
		footer, err := readFooter(t, filetest.Bytes(t, testenv.Corpus(t), "puffin", name))
		hasType := func(blob puffin.Blob, name string) bool { return string(blob.Type) == name }
		if err != nil || !slices.EqualFunc(footer.Blobs, want, hasType) || want != nil && footer.Properties["created-by"] != "Test 1234" {
			t.Errorf("%s: got %+v, %v", name, footer, err)
		}
	}
}

func TestALongFooter(t *testing.T) {
	payload := fmt.Sprintf(`{"blobs":[{"type":"t","offset":4,"length":6}],"properties":{"long":%q}}`, strings.Repeat("x", 200_000))
	data := binary.LittleEndian.AppendUint64([]byte("PFA1sketchPFA1"+payload), uint64(len(payload)))
	if footer, err := readFooter(t, append(data, "PFA1"...)); err != nil || len(footer.Blobs) != 1 || len(footer.Properties["long"]) != 200_000 {
		t.Errorf("got %.100v, %v", footer, err)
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
		_, err := readFooter(t, whole[:at])
		check("a cut", at, err)
	}
	vector := filetest.Bytes(t, testenv.Corpus(t), "bitmaps", "all-container-types-position-index.bin")
	for at := range vector {
		damaged := bytes.Clone(vector)
		damaged[at] ^= 0x10
		_, err := readVector(t, "", damaged, "")
		check("a flipped bit", at, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(filetest.Bytes(f, testenv.Corpus(f), "bitmaps", "64mapspreadvals.bin"))
	f.Add(filetest.Bytes(f, testenv.Corpus(f), "bitmaps", "all-container-types-position-index.bin")[8:90])
	f.Add(filetest.Bytes(f, testenv.Corpus(f), "puffin", "sample-metric-data-compressed-zstd.bin"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := readFooter(t, data); api.CodeOf(err) == api.Internal {
			t.Errorf("the error has no code: %v", err)
		}
		if positions, err := readVector(t, "", blobOf(data), ""); err == nil {
			for position := range positions.Positions() {
				positions.Contains(position)
				break
			}
		}
	})
}
