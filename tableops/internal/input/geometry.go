package input

import (
	"encoding/hex"

	"github.com/apache/iceberg-go"
	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/ewkb"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkbcommon"
	"github.com/twpayne/go-geom/encoding/wkt"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

func parseGeometry(text string) (any, error) {
	if bytes, err := hex.DecodeString(text); err == nil {
		return bytes, nil
	}
	shape, err := wkt.Unmarshal(text)
	if err != nil {
		return nil, notGeometry(text)
	}
	return marshalWKB(shape)
}

// StandardWKB returns a geometry in the ISO form that Iceberg stores. It also takes PostGIS's extended form.
func StandardWKB(bytes []byte) ([]byte, error) {
	// Text falls back to hexadecimal. It goes first because go-geom allocates whatever a count claims.
	if spelled := hex.EncodeToString(bytes); values.Text(iceberg.GeometryType{}, bytes) == spelled {
		return nil, notGeometry(spelled)
	}
	const extendedFlags = 0xE0 // in the highest byte of the type, at either end
	if highest := 1 + 3*bytes[0]; bytes[highest]&extendedFlags == 0 {
		return bytes, nil
	}
	shape, err := ewkb.Unmarshal(bytes)
	if err != nil {
		return nil, notGeometry(hex.EncodeToString(bytes))
	}
	return marshalWKB(shape)
}

func marshalWKB(shape geom.T) ([]byte, error) {
	return wkb.Marshal(shape, wkb.NDR, wkbcommon.WKBOptionEmptyPointHandling(wkbcommon.EmptyPointHandlingNaN))
}

func notGeometry(text string) error {
	return api.Errorf(api.BadArgument, "%q is not a geometry", clip(text)).Try("Write it as WKT, or as WKB in hexadecimal.")
}
