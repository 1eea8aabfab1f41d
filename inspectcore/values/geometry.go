package values

import "encoding/hex"

// appendGeometry appends a geometry for people to read.
func appendGeometry(buf, wkb []byte) []byte { return hex.AppendEncode(buf, wkb) }
