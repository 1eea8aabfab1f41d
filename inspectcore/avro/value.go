package avro

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Scalar reads a value that is no record, array or map: nil, bool, int32,
// int64, float32, float64, string (an enum's symbol too) or a copy of bytes.
// Logical types are the caller's to apply.
func (d *Decoder) Scalar(s *Schema) any {
	if s = d.Branch(s); s == nil {
		return nil
	}
	switch s.Kind {
	case Boolean:
		return d.Bool()
	case Int:
		return d.Int()
	case Long:
		return d.Long()
	case Float:
		return d.Float()
	case Double:
		return d.Double()
	case String:
		return string(d.Bytes())
	case Bytes:
		return bytes.Clone(d.Bytes())
	case Fixed:
		return bytes.Clone(d.Fixed(s.Size))
	case Enum:
		if i := d.Long(); uint64(i) < uint64(len(s.Symbols)) {
			return s.Symbols[i]
		}
	}
	d.Fail(fmt.Errorf("a value of type %s is not a valid scalar", s.Kind))
	return nil
}

// AppendJSON reads any value and appends it as the file has it: every field in
// file order, longs as numbers, bytes in hex. Once buf is longer than limit, it
// skips the members and items that remain.
func (d *Decoder) AppendJSON(buf []byte, s *Schema, limit int) []byte {
	if s = d.Branch(s); s == nil {
		return append(buf, "null"...)
	}
	switch s.Kind {
	case Record:
		buf = append(buf, '{')
		for _, f := range s.Fields {
			if len(buf) > limit {
				d.Skip(f.Type)
				continue
			}
			buf = append(appendScalar(buf, f.Name), ':')
			buf = append(d.AppendJSON(buf, f.Type, limit), ',')
		}
		return append(bytes.TrimSuffix(buf, []byte(",")), '}')
	case Array, Map:
		brackets := "[]"
		if s.Kind == Map {
			brackets = "{}"
		}
		buf = append(buf, brackets[0])
		for n := d.Items(); n > 0; n = d.Items() {
			for ; n > 0 && d.err == nil && len(buf) <= limit; n-- {
				if s.Kind == Map {
					buf = append(appendScalar(buf, string(d.Bytes())), ':')
				}
				buf = append(d.AppendJSON(buf, s.Items, limit), ',')
			}
			d.skipItems(s, n)
		}
		return append(bytes.TrimSuffix(buf, []byte(",")), brackets[1])
	}
	return appendScalar(buf, d.Scalar(s))
}

func appendScalar(buf []byte, v any) []byte {
	switch x := v.(type) {
	case []byte:
		v = hex.EncodeToString(x)
	case float32:
		return appendScalar(buf, float64(x))
	case float64:
		if math.IsNaN(x) || math.IsInf(x, 0) {
			v = strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+")
		}
	}
	text := bytes.NewBuffer(buf)
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // scalars always encode
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}
