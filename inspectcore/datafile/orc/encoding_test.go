package orc

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"
	"github.com/klauspost/compress/s2"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/filetest"
)

// proto encodes pairs of a field number and an int or []byte.
func proto(fields ...any) []byte {
	var b []byte
	for pair := range slices.Chunk(fields, 2) {
		number := protowire.Number(pair[0].(int))
		if v, ok := pair[1].(int); ok {
			b = protowire.AppendVarint(protowire.AppendTag(b, number, protowire.VarintType), uint64(v))
		} else {
			b = protowire.AppendBytes(protowire.AppendTag(b, number, protowire.BytesType), pair[1].([]byte))
		}
	}
	return b
}

// literals encodes signed or unsigned integers as one RLE v1 run.
func literals(signed bool, numbers ...int64) []byte {
	run := []byte{byte(-len(numbers))}
	for _, n := range numbers {
		if signed {
			n = int64(protowire.EncodeZigZag(n))
		}
		run = protowire.AppendVarint(run, uint64(n))
	}
	return run
}

// handmade is an uncompressed file of one column, for what pyarrow cannot write.
type handmade struct {
	types   [][]byte // the column and its descendants
	rows    int
	streams []any // column, kind and bytes of each
	zone    string
	footer  []byte // further fields
}

func (h handmade) bytes() []byte {
	file, stripeFooter := []byte(magic), proto(stripeTimezone, []byte(h.zone))
	for s := range slices.Chunk(h.streams, 3) {
		file = append(file, s[2].([]byte)...)
		stripeFooter = append(stripeFooter, proto(stripeStreams, proto(streamColumn, s[0], streamKind, s[1], streamLength, len(s[2].([]byte))))...)
	}
	var types []byte
	for _, t := range append([][]byte{proto(typeKind, int(kindStruct), typeSubtypes, 1, typeFieldNames, []byte("c"))}, h.types...) {
		types = append(types, proto(footerTypes, t)...)
		stripeFooter = append(stripeFooter, proto(stripeEncodings, proto(encodingKind, 0))...)
	}
	stripe := proto(stripeOffset, len(magic), stripeDataLength, len(file)-len(magic), stripeFooterLength, len(stripeFooter), stripeRows, h.rows)
	footer := slices.Concat(types, proto(footerStripes, stripe), h.footer)
	script := proto(scriptFooterLength, len(footer))
	return slices.Concat(file, stripeFooter, footer, script, []byte{byte(len(script))})
}

func typeOf(k kind, attributes ...string) []byte {
	t := proto(typeKind, int(k))
	for pair := range slices.Chunk(attributes, 2) {
		t = append(t, proto(typeAttributes, proto(pairKey, []byte("iceberg."+pair[0]), pairValue, []byte(pair[1])))...)
	}
	return t
}

func (h handmade) expect(t *testing.T, want ...any) {
	t.Helper()
	reader := filetest.Open(t, Open, h.bytes())
	got, err := filetest.Rows(t.Context(), reader, datafile.Query{Columns: filetest.Columns(reader.Fields())})
	if err != nil {
		t.Fatal(err)
	}
	filetest.Equal(t, got, slices.Collect(slices.Chunk(want, 1)))
}

func TestRunsFromTheSpecification(t *testing.T) {
	for encoded, want := range map[string][]int{
		"0a2710":               {10000, 10000, 10000, 10000, 10000},
		"5e035ca1ab1edeadbeef": {23713, 43806, 57005, 48879},
		"c609020222424246":     {2, 3, 5, 7, 11, 13, 17, 19, 23, 29},
		"8e132b2107d01e00147028323c46505a646e78828c96a0aab4befce8": {
			2030, 2000, 2020, 1000000, 2040, 2050, 2060, 2070, 2080, 2090, 2100, 2110, 2120, 2130, 2140, 2150, 2160, 2170, 2180, 2190,
		},
	} {
		data, _ := hex.DecodeString(encoded)
		got := integerRuns(&stream{stripe: &stripe{}, plain: data}, false, true).read(len(want))
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s = %v, want %v", encoded, got, want)
		}
	}
}

func TestIcebergAttributes(t *testing.T) {
	for want, encoded := range map[string][]byte{
		"time":           typeOf(kindLong, "id", "7", "long-type", "TIME"),
		"uuid":           typeOf(kindBinary, "id", "7", "binary-type", "UUID"),
		"fixed[3]":       typeOf(kindBinary, "id", "7", "binary-type", "FIXED", "length", "3"),
		"geometry":       typeOf(kindBinary, "id", "7", "binary-type", "GEOMETRY"),
		"timestamptz_ns": typeOf(kindInstant, "id", "7", "timestamp-unit", "NANOS"),
	} {
		field := filetest.Open(t, Open, handmade{types: [][]byte{encoded}}.bytes()).Fields()[0]
		if field.ID != 7 || values.TypeName(field.Type) != want {
			t.Errorf("got %+v, want field 7 of type %s", field, want)
		}
	}
}

func TestVariant(t *testing.T) {
	variant := append(typeOf(kindStruct, "struct-type", "VARIANT"),
		proto(typeSubtypes, 2, typeSubtypes, 3, typeFieldNames, []byte("value"), typeFieldNames, []byte("metadata"))...)
	h := handmade{types: [][]byte{variant, typeOf(kindBinary), typeOf(kindBinary)}, rows: 1, streams: []any{
		2, streamLengths, literals(false, 2), 2, streamData, []byte{12, 5},
		3, streamLengths, literals(false, 3), 3, streamData, []byte{1, 0, 0},
	}}
	h.expect(t, []any{[]byte{1, 0, 0}, []byte{12, 5}})
	if field := filetest.Open(t, Open, h.bytes()).Fields()[0]; field.Type != iceberg.Type(iceberg.VariantType{}) {
		t.Errorf("got %+v, want a variant", field)
	}
}

func TestCharLosesItsPadding(t *testing.T) {
	handmade{types: [][]byte{typeOf(kindChar)}, rows: 3, streams: []any{
		1, streamLengths, literals(false, 3, 3, 3), 1, streamData, []byte("a      bc"),
	}}.expect(t, "a", "", " bc")
}

func TestDecimalsComeToTheColumnsScale(t *testing.T) {
	h := handmade{types: [][]byte{proto(typeKind, int(kindDecimal), typePrecision, 9, typeScale, 2)}, rows: 3, streams: []any{
		1, streamData, literals(true, 15, -7, 1230)[1:], 1, streamSecondary, literals(true, 1, 0, 3),
	}}
	h.expect(t, decimal128.FromI64(150), decimal128.FromI64(-700), decimal128.FromI64(123))
	h.streams[2] = literals(true, 15, -7, 1234)[1:]
	if err := filetest.ReadAnything(t, Open, h.bytes()); api.CodeOf(err) != api.Corrupt {
		t.Errorf("1.234 as decimal(9, 2) gave %v", err)
	}
}

func TestEachWritersRoundingBefore1970(t *testing.T) {
	const epoch, oneMicrosecond = 1420070400, 0x0a
	for _, tc := range []struct {
		writer int
		kind   kind
		want   int64
	}{{writerJava, kindTimestamp, -9_999_999}, {writerTrino, kindTimestamp, -10_999_999}, {writerTrino, kindInstant, -9_999_999}} {
		handmade{types: [][]byte{typeOf(tc.kind)}, rows: 1, footer: proto(footerWriter, tc.writer), streams: []any{
			1, streamData, literals(true, -10-epoch), 1, streamSecondary, literals(false, oneMicrosecond),
		}}.expect(t, tc.want)
	}
}

func TestJavaZones(t *testing.T) {
	// Java takes Shanghai in 1850 to be UTC+8, where the zone database says UTC+8:05:43.
	clock := time.Date(1850, time.June, 1, 9, 30, 0, 0, time.UTC)
	for _, zone := range []string{"Asia/Shanghai", "GMT+05:30", "-03:00", ""} {
		handmade{types: [][]byte{typeOf(kindTimestamp)}, rows: 1, zone: zone, streams: []any{
			1, streamData, literals(true, clock.Unix()-1420070400), 1, streamSecondary, literals(false, 0),
		}}.expect(t, clock.UnixMicro())
	}
}

func TestRefusals(t *testing.T) {
	list := proto(typeKind, int(kindList), typeSubtypes, 2)
	var deep [][]byte
	for column := range maxDepth + 1 {
		deep = append(deep, proto(typeKind, int(kindList), typeSubtypes, column+2))
	}
	for text, h := range map[string]handmade{
		"nest deeper": {types: append(deep, typeOf(kindInt))},
		"list elements": { // neither of the two lists passes the limit alone
			types: [][]byte{list, proto(typeKind, int(kindList), typeSubtypes, 3), typeOf(kindInt)}, rows: 1,
			streams: []any{1, streamLengths, literals(false, 1), 2, streamLengths, literals(false, maxBatchValues)},
		},
		"1,073,741,824 bytes": {types: [][]byte{typeOf(kindString)}, rows: 1, streams: []any{1, streamLengths, literals(false, maxBatchBytes+1)}},
		"encryption":          {types: [][]byte{typeOf(kindInt)}, footer: proto(footerEncryption, proto(2, proto(1, []byte("pii"))))},
		"limit of":            {types: [][]byte{list, typeOf(kindInt)}, rows: 1, streams: []any{1, streamLengths, literals(false, 1<<40)}},
		"ends before":         {types: [][]byte{list, typeOf(kindDouble)}, rows: 1, streams: []any{1, streamLengths, literals(false, 1<<25)}},
		"or stripes":          {types: [][]byte{typeOf(kindInt)}, footer: bytes.Repeat(proto(footerWriter, 0), maxMessageFields)},
		"not a tree":          {types: [][]byte{proto(typeKind, int(kindList), typeSubtypes, 1)}},
		"and its stripes 1":   {types: [][]byte{typeOf(kindInt)}, rows: 1, footer: proto(footerRows, 2)},
	} {
		if err := filetest.ReadAnything(t, Open, h.bytes()); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want an error with %q", err, text)
		}
	}
}

func TestAFooterBombIsRefused(t *testing.T) {
	chunk := s2.EncodeSnappy(nil, make([]byte, maxBlockSize))
	stored := append([]byte{byte(len(chunk) << 1), byte(len(chunk) >> 7), byte(len(chunk) >> 15)}, chunk...)
	footer := bytes.Repeat(stored, maxFooterBytes/maxBlockSize+1)
	script := proto(scriptFooterLength, len(footer), scriptCompression, codecSnappy, scriptBlockSize, maxBlockSize)
	file, _ := filetest.InMemory(slices.Concat([]byte(magic), footer, script, []byte{byte(len(script))}))
	_, err := Open(t.Context(), file)
	if e := api.AsError(err); e == nil || e.Code != api.TooLarge || e.File != filetest.Name {
		t.Errorf("got %v", err)
	}
}

// lzoSample returns a text and what aircompressor, ORC's LZO library, made of it.
func lzoSample() (plain string, block []byte) {
	for i := range 40 {
		plain += fmt.Sprintf("row %d of the table;", i*i)
	}
	plain += strings.Repeat("x", 3000) + "row 1521 of the table;" + strings.Repeat("y", 20000) +
		"row 0 of the table;row 1 of the table; and the end of it"
	block, _ = base64.StdEncoding.DecodeString("JHJvdyAwIG9mIHRoZSB0YWJsZTtpAjEwSQA0MEkAOTBKADE2ME4AMjUwTQAzMZ0ANDE9ATYx2QE4MXYCMTAyFQMyMqUANDFK" +
		"ATE2Me4BMTkxkQIyMjYDMjUypQA4MU4BMzIx9gEzNjGdAjQyRgM0NDKlADgxTgE1MjH2ATU3MZ0CNjJFAzYypQA3Mk0BNzL1" +
		"ATgynQI5MkUDOTLuAzEwMpoEMTAyRgUxMTLxBTEznwYxMjkxAgQxMzP1BzQzoQg1Lk0JeCAAAAAAAAAAAAAAAKEAACOYOy81L3kg" +
		strings.Repeat("A", 104) + "TAAAEB3AdA8gYW5kIHRoZSBlbmQgb2YgaXQRAAA=")
	return plain, block
}

func TestCodecsThatPyArrowLacks(t *testing.T) {
	plain, lzo := lzoSample()
	var compressed bytes.Buffer
	writer := brotli.NewWriter(&compressed)
	if _, err := writer.Write([]byte(plain)); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	for kind, chunk := range map[uint64][]byte{codecLZO: lzo, codecBrotli: compressed.Bytes()} {
		c, _ := newCodec(kind, int64(len(plain)))
		if got, err := c.appendChunk(nil, chunk); err != nil || string(got) != plain {
			t.Errorf("codec %d gave %d bytes of %d: %v", kind, len(got), len(plain), err)
		}
		c.blockSize--
		if _, err := c.appendChunk(nil, chunk); err == nil {
			t.Errorf("codec %d passed the block size", kind)
		}
	}
}

func FuzzLZO(f *testing.F) {
	_, block := lzoSample()
	f.Add(block)
	f.Fuzz(func(t *testing.T, block []byte) {
		if plain, err := decompressLZO(nil, block, 1<<15); err == nil && len(plain) > 1<<15 {
			t.Errorf("%d bytes pass the limit", len(plain))
		}
	})
}
