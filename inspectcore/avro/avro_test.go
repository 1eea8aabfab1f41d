package avro_test

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	hamba "github.com/hamba/avro/v2"
	"github.com/hamba/avro/v2/ocf"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/avro"
)

const schemaText = `{"type": "record", "name": "r", "namespace": "n", "fields": [
	{"name": "counts", "type": {"type": "array", "items": {"type": "record", "name": "kv",
		"fields": [{"name": "key", "type": "int"}, {"name": "value", "type": "long"}]}}},
	{"name": "bounds", "type": {"type": "array", "items": {"type": "record", "name": "kb",
		"fields": [{"name": "key", "type": "int"}, {"name": "value", "type": "bytes"}]}}},
	{"name": "again", "type": "n.kv"},
	{"name": "tags", "type": {"type": "map", "values": "double"}},
	{"name": "note", "type": ["null", "string"]},
	{"name": "kind", "type": {"type": "enum", "name": "e", "symbols": ["A", "B"]}},
	{"name": "on", "type": "boolean"},
	{"name": "last", "type": "long", "field-id": 7}]}`

type (
	pair[V any] struct {
		Key   int `avro:"key" json:"key"`
		Value V   `avro:"value" json:"value"`
	}
	record struct {
		Counts []pair[int64]      `avro:"counts" json:"counts"`
		Bounds []pair[[]byte]     `avro:"bounds" json:"-"`
		Again  pair[int64]        `avro:"again" json:"again"`
		Tags   map[string]float64 `avro:"tags" json:"tags"`
		Note   *string            `avro:"note" json:"note"`
		Kind   string             `avro:"kind" json:"kind"`
		On     bool               `avro:"on" json:"on"`
		Last   int64              `avro:"last" json:"last"`
	}
)

// write has another library write random records, whose numbers are of every width.
func write(t testing.TB, codec ocf.CodecName, n int) ([]byte, []record) {
	rng := rand.New(rand.NewPCG(1, 2))
	long := func() int64 { return int64(rng.Uint64()) >> rng.IntN(64) }
	var file bytes.Buffer
	// A short run length makes it write arrays in several runs, with their sizes.
	config := hamba.Config{BlockLength: 13}.Freeze()
	encoder, err := ocf.NewEncoder(schemaText, &file, ocf.WithCodec(codec), ocf.WithBlockLength(7), ocf.WithEncodingConfig(config),
		ocf.WithSchemaMarshaler(ocf.FullSchemaMarshaler))
	records := make([]record, n)
	for i := range records {
		r := record{Counts: []pair[int64]{}, Tags: map[string]float64{"a": rng.Float64()}, Kind: "B", On: i%2 == 0, Last: long()}
		for range rng.IntN(30) {
			r.Counts = append(r.Counts, pair[int64]{int(int32(long())), long()})
			r.Bounds = append(r.Bounds, pair[[]byte]{rng.IntN(1 << rng.IntN(16)), bytes.Repeat([]byte{0x80}, rng.IntN(70))})
		}
		if i%3 == 0 {
			r.Note = new(`"é"`)
		}
		if records[i] = r; err == nil {
			err = encoder.Encode(r)
		}
	}
	if err != nil || encoder.Close() != nil {
		t.Fatal(err)
	}
	return file.Bytes(), records
}

func each(file []byte, read func(*avro.Decoder, *avro.Schema)) error {
	header, err := avro.ReadHeader(file)
	if err != nil {
		return err
	}
	schema, err := header.Schema()
	if err != nil {
		return err
	}
	return header.EachRecord(file, func(d *avro.Decoder) { read(d, schema) })
}

func TestReadsAndSkipsEveryCodec(t *testing.T) {
	for _, codec := range []ocf.CodecName{ocf.Null, ocf.Deflate, ocf.Snappy, ocf.ZStandard} {
		file, want := write(t, codec, 200)
		var decoded []record
		var lasts []int64
		err := errors.Join(each(file, func(d *avro.Decoder, s *avro.Schema) {
			decoded = append(decoded, record{})
			if err := json.Unmarshal(d.AppendJSON(nil, s, 1<<20), &decoded[len(decoded)-1]); err != nil {
				d.Fail(err)
			}
		}), each(file, func(d *avro.Decoder, s *avro.Schema) {
			for _, f := range s.Fields {
				if f.ID == 7 {
					lasts = append(lasts, d.Long())
				} else {
					d.Skip(f.Type)
				}
			}
		}))
		if err != nil || len(decoded) != len(want) || len(lasts) != len(want) {
			t.Fatalf("%s: read %d and skipped through %d of %d records: %v", codec, len(decoded), len(lasts), len(want), err)
		}
		for i, r := range want {
			if r.Bounds = nil; !reflect.DeepEqual(decoded[i], r) || lasts[i] != r.Last {
				t.Fatalf("%s: record %d is %+v, ending %d; want %+v", codec, i, decoded[i], lasts[i], r)
			}
		}
	}
}

func TestDamageIsAnError(t *testing.T) {
	file, _ := write(t, ocf.Snappy, 5)
	flipped := bytes.Clone(file)
	flipped[len(file)-30] ^= 1
	for says, damaged := range map[string][]byte{
		"empty":       nil,
		"signature":   []byte("<html><body>403</body></html>"),
		"cut short":   file[:len(file)-1],
		"sync marker": append(bytes.Clone(file[:len(file)-16]), make([]byte, 16)...),
		"block":       flipped,
		`"xzxzxz"`:    bytes.Replace(file, []byte("snappy"), []byte("xzxzxz"), 1),
	} {
		if err := each(damaged, (*avro.Decoder).Skip); err == nil || !strings.Contains(api.AsError(err).Cause, says) {
			t.Errorf("got %v; want an error that says %s", err, says)
		}
	}
}

func TestRefusesFilesPastTheLimits(t *testing.T) {
	container := func(schema string, blocks int, records int64, content []byte) []byte {
		var packed bytes.Buffer
		w, _ := flate.NewWriter(&packed, flate.BestSpeed)
		if _, err := w.Write(content); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		file := []byte("Obj\x01\x04")
		for _, text := range []string{"avro.codec", "deflate", "avro.schema", schema} {
			file = append(binary.AppendVarint(file, int64(len(text))), text...)
		}
		marker := make([]byte, 16)
		block := slices.Concat(binary.AppendVarint(binary.AppendVarint(nil, records), int64(packed.Len())), packed.Bytes(), marker)
		return slices.Concat(file, []byte{0}, marker, bytes.Repeat(block, blocks))
	}
	nulls := append(bytes.Repeat(binary.AppendVarint(nil, 1000), 1000), 0)
	for says, file := range map[string][]byte{
		"2,000,000 records":  container(`"int"`+strings.Repeat(" ", 2<<20), 3, 1<<20, make([]byte, 1<<20)),
		"records, the limit": container(`"int"`, 1, 1<<20, make([]byte, 1<<20)),
		"more items":         container(`{"type": "array", "items": "int"}`, 10, 1, append(binary.AppendVarint(nil, 1<<20), make([]byte, 1<<20+1)...)),
		"200 times its size": container(`{"type": "fixed", "size": 1048576}`, 200, 1, make([]byte, 1<<20)),
		"header is larger":   container(strings.Repeat(" ", 17<<20)+`"int"`, 0, 0, nil),
		"more than 256 MiB":  container(`"bytes"`, 1, 1, make([]byte, 257<<20)),
		"cut short":          container(`{"type": "array", "items": "null"}`, 1, 1, nulls),
	} {
		if err := each(file, (*avro.Decoder).Skip); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v; want an error that says %s", err, says)
		}
	}
}

func TestRefusesSchemasThatCannotEnd(t *testing.T) {
	doubling := `{"type": "record", "name": "t", "fields": []}`
	for name := "t"; len(name) < 40; name += "t" {
		doubling = `{"type": "record", "name": "` + name + `t", "fields": [{"type": ` + doubling + `}, {"type": "` + name + `"}]}`
	}
	for says, text := range map[string]string{
		"recursive": `{"type": "record", "name": "r", "fields": [{"name": "next", "type": "r"}]}`,
		"nested":    strings.Repeat(`{"type": "array", "items": `, 500) + `"int"` + strings.Repeat("}", 500),
		"more than": doubling,
	} {
		if _, err := avro.ParseSchema([]byte(text)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v; want an error that says %s", err, says)
		}
	}
}

// Each of the items is ten thousand nulls, and takes no bytes.
func TestJSONStopsAtItsLimit(t *testing.T) {
	schema, err := avro.ParseSchema([]byte(`{"type": "array", "items": {"type": "record", "name": "r", "fields": [` +
		strings.Repeat(`{"name": "n", "type": "null"},`, 9999) + `{"name": "n", "type": "null"}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	d := avro.NewDecoder(append(binary.AppendVarint(nil, 60_000), 0))
	if text := d.AppendJSON(nil, schema, 1000); len(text) > 1100 || !json.Valid(text) || d.Err() != nil || d.Remaining() > 0 {
		t.Errorf("got %d bytes of JSON, with %d unread: %v", len(text), d.Remaining(), d.Err())
	}
}

// Whatever can be read can be skipped, and is JSON.
func FuzzContainer(f *testing.F) {
	for _, codec := range []ocf.CodecName{ocf.Null, ocf.Deflate, ocf.Snappy, ocf.ZStandard} {
		file, _ := write(f, codec, 2)
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		skipErr := each(file, (*avro.Decoder).Skip)
		readErr := each(file, func(d *avro.Decoder, s *avro.Schema) {
			if text := d.AppendJSON(nil, s, 500); d.Err() == nil && !json.Valid(text) {
				t.Errorf("%s is not JSON", text)
			}
		})
		if readErr == nil && skipErr != nil {
			t.Errorf("it can be read, but skipping gives %v", skipErr)
		}
	})
}
