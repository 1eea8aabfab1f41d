package values_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	arrowvariant "github.com/apache/arrow-go/v18/parquet/variant"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/inspectcore/variant"
)

func variantKey(metadata, encoded []byte) []byte {
	return values.AppendKey(nil, values.Array(values.ArrowType(iceberg.VariantType{}), []any{metadata, encoded}), 0)
}

// encodeVariant has arrow-go turn JSON into a variant.
func encodeVariant(t testing.TB, text string) (metadata, encoded []byte) {
	v, err := arrowvariant.ParseJSON(text, false)
	if err != nil {
		t.Fatal(err)
	}
	return v.Metadata().Bytes(), v.Bytes()
}

func TestVariantsAreEqualByWhatTheyHold(t *testing.T) {
	classes := [][]string{
		{`10`, `10.0`, `10.00`}, {`1`}, {`"10"`}, {`5000000000`, `5000000000.0`}, {`"5000000000"`}, {`null`}, {`true`}, {`false`},
		{`{"a": 1, "b": [2]}`, `{"b": [2.0], "a": 1}`}, {`{"a": [2], "b": 1}`}, {`[1, 2]`}, {`[2, 1]`}, {`[]`}, {`{}`},
	}
	for i, class := range classes {
		for _, text := range class {
			for j, other := range classes {
				if equal := bytes.Equal(variantKey(encodeVariant(t, text)), variantKey(encodeVariant(t, other[0]))); equal != (i == j) {
					t.Errorf("%s equals %s: %v", text, other[0], equal)
				}
			}
		}
	}
}

func TestVariantsNestOnlySoDeep(t *testing.T) {
	names, encoded := variant.AppendNames(nil, nil), []byte{0}
	for depth := 1; depth <= variant.MaxDepth+1; depth++ {
		encoded = variant.Value{Kind: variant.Array, Members: []variant.Member{{Encoded: encoded}}}.Append(nil)
		if depth < variant.MaxDepth {
			continue
		}
		if err := variant.Check(names, encoded); (err == nil) != (depth == variant.MaxDepth) {
			t.Errorf("at depth %d: %v", depth, err)
		}
	}
}

func FuzzVariant(f *testing.F) {
	for _, text := range []string{`null`, `-1.25`, `1e300`, `"` + strings.Repeat("é", 40) + `"`, `[1, [70000, {"a": {"b": true}}], 5000000000]`} {
		metadata, encoded := encodeVariant(f, text)
		f.Add(metadata, encoded)
	}
	f.Fuzz(func(t *testing.T, metadata, encoded []byte) {
		key := variantKey(metadata, encoded)
		if text := values.AppendJSON(nil, iceberg.VariantType{}, []any{metadata, encoded}); !json.Valid(text) {
			t.Fatalf("%s is not JSON", text)
		}
		if variant.Check(metadata, encoded) != nil {
			return
		}
		if parsed, _ := variant.Parse(encoded); !bytes.Equal(variantKey(metadata, parsed.Append(nil)), key) {
			t.Fatalf("%x changes when it is taken apart and put together", encoded)
		}
	})
}

func FuzzGeometry(f *testing.F) {
	f.Add([]byte("\x01\x07\x00\x00\x00\x01\x00\x00\x00\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\xf0\x3f\x00\x00\x00\x00\x00\x00\x00\x40"))
	f.Fuzz(func(t *testing.T, wkb []byte) {
		if text := values.Text(iceberg.GeometryType{}, wkb); strings.Count(text, "(") != strings.Count(text, ")") {
			t.Fatalf("%s is neither WKT nor hex", text)
		}
	})
}
