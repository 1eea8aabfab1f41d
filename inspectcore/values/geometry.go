package values

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
)

// The WKB type codes, less their dimensions.
const (
	wkbPoint = 1 + iota
	wkbLineString
	wkbPolygon
	wkbMultiPoint
	wkbMultiLineString
	wkbMultiPolygon
	wkbCollection
)

const maxGeometryDepth = 100

// appendGeometry appends WKB as WKT, or as hex if it is not WKB. It writes as
// it reads, where a geometry library would allocate whatever a count claims.
func appendGeometry(buf, wkb []byte) []byte {
	w := wktWriter{in: wkb, out: buf}
	if w.geometry(0, 0); w.failed || len(w.in) > 0 {
		return hex.AppendEncode(buf, wkb)
	}
	return w.out
}

type wktWriter struct {
	in, out []byte
	order   binary.ByteOrder
	axes    int
	failed  bool
}

func (w *wktWriter) take(n int) []byte {
	if w.failed = w.failed || len(w.in) < n; w.failed {
		return make([]byte, n)
	}
	taken := w.in[:n]
	w.in = w.in[n:]
	return taken
}

// header reads a geometry's type, in ISO's numbering or PostGIS's.
func (w *wktWriter) header() (kind uint32, dimensions string) {
	const zFlag, mFlag, sridFlag = 1 << 31, 1 << 30, 1 << 29
	order := w.take(1)[0]
	if w.order = binary.LittleEndian; order == 0 {
		w.order = binary.BigEndian
	}
	code := w.order.Uint32(w.take(4))
	if code&sridFlag != 0 {
		w.take(4)
	}
	iso := code &^ (zFlag | mFlag | sridFlag)
	if iso/1000&1 != 0 || code&zFlag != 0 {
		dimensions = "Z"
	}
	if iso/1000&2 != 0 || code&mFlag != 0 {
		dimensions += "M"
	}
	kind, w.axes = iso%1000, 2+len(dimensions)
	w.failed = w.failed || order > 1 || iso >= 4000 || kind < wkbPoint || kind > wkbCollection
	return kind, dimensions
}

// geometry writes one geometry. A part of a multi-geometry, whose kind is
// implied, goes without its name.
func (w *wktWriter) geometry(implied uint32, depth int) {
	kind, dimensions := w.header()
	if w.failed = w.failed || depth > maxGeometryDepth || implied != 0 && kind != implied; w.failed {
		return
	}
	if implied == 0 {
		names := [...]string{"POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION"}
		w.out = append(append(w.out, names[kind-wkbPoint]...), ' ')
		if dimensions != "" {
			w.out = append(append(w.out, dimensions...), ' ')
		}
	}
	switch kind {
	case wkbPoint:
		w.point()
	case wkbLineString:
		w.list(w.coordinates)
	case wkbPolygon:
		w.list(func() { w.list(w.coordinates) })
	case wkbCollection:
		w.list(func() { w.geometry(0, depth+1) })
	default:
		w.list(func() { w.geometry(kind-wkbMultiPoint+wkbPoint, depth+1) })
	}
}

// point knows an empty point by its NaN coordinates.
func (w *wktWriter) point() {
	if len(w.in) >= 16 && math.IsNaN(w.number(w.in)) && math.IsNaN(w.number(w.in[8:])) {
		w.take(8 * w.axes)
		w.out = append(w.out, "EMPTY"...)
		return
	}
	w.out = append(w.out, '(')
	w.coordinates()
	w.out = append(w.out, ')')
}

func (w *wktWriter) number(data []byte) float64 { return math.Float64frombits(w.order.Uint64(data)) }

func (w *wktWriter) coordinates() {
	for axis := range w.axes {
		if axis > 0 {
			w.out = append(w.out, ' ')
		}
		w.out = AppendFloat(w.out, w.number(w.take(8)))
	}
}

func (w *wktWriter) list(item func()) {
	count := w.order.Uint32(w.take(4))
	if count == 0 {
		w.out = append(w.out, "EMPTY"...)
		return
	}
	for separator := "("; count > 0 && !w.failed; count, separator = count-1, ", " {
		w.out = append(w.out, separator...)
		item()
	}
	w.out = append(w.out, ')')
}

// cornerAsPoint turns the bare coordinates of a bound, x:y, x:y:z, x:y:NaN:m or
// x:y:z:m, into WKB. It gives nil for any other length.
func cornerAsPoint(corner []byte) []byte {
	const littleEndian, withZ, withM = 1, 1000, 2000
	code := uint32(wkbPoint)
	switch {
	case len(corner) == 16:
	case len(corner) == 24:
		code += withZ
	case len(corner) != 32:
		return nil
	case math.IsNaN(math.Float64frombits(binary.LittleEndian.Uint64(corner[16:]))):
		code, corner = code+withM, slices.Concat(corner[:16], corner[24:])
	default:
		code += withZ + withM
	}
	return append(binary.LittleEndian.AppendUint32([]byte{littleEndian}, code), corner...)
}
