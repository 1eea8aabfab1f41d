// Package share owns the formats of share links and share files, and opens the
// table that one grants.
//
// A grant is a set of presigned URLs. A link carries it packed in its share
// key or, where it is too long, carries the URL of a share file that holds it.
// Making one takes credentials, and is package server/sharing's job.
package share

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Version is the format version that is written, and the newest that is read.
const Version = 1

// maxGrantBytes bounds an unpacked grant. It holds some 400,000 URLs.
const maxGrantBytes = 256 << 20

// Grant is everything that a recipient needs to open a table.
type Grant struct {
	api.Grant
	MetadataFile string   `json:"metadataFile"`
	Allow        []string `json:"allow,omitempty"`
	// URLs holds the presigned URL of each granted path.
	URLs map[string]string `json:"urls"`
}

// Pack returns the grant as text for a link: the version, a dot, and its JSON
// in zlib and base64url. The checksum shows a link that was cut or changed.
func (g Grant) Pack() (string, error) {
	plain, err := json.Marshal(g)
	if err != nil {
		return "", err
	}
	if len(plain) > maxGrantBytes {
		return "", api.Errorf(api.TooLarge, "the %s URLs take more than %s, the most that a share holds", api.Count(len(g.URLs)), api.Size(maxGrantBytes)).
			Try("Share the metadata only, or run bergscope serve for the recipient.")
	}
	return deflate(plain), nil
}

func deflate(plain []byte) string {
	var packed bytes.Buffer
	writer := zlib.NewWriter(&packed)
	_, _ = writer.Write(plain) // a Buffer never fails
	_ = writer.Close()
	return strconv.Itoa(Version) + "." + base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

// isPacked tells a packed grant from the URL of a share file.
func isPacked(share string) bool {
	version, _, _ := strings.Cut(share, ".")
	return strings.Trim(version, "0123456789") == "" && !strings.Contains(share, "/") && !strings.HasSuffix(share, ".json")
}

// Unpack undoes [Grant.Pack].
func Unpack(text string) (Grant, error) {
	versionText, encoded, _ := strings.Cut(text, ".")
	version, err := strconv.Atoi(versionText)
	if err != nil || version < 1 {
		return Grant{}, damaged()
	}
	if version > Version {
		return Grant{}, tooNew(version)
	}
	reader, err := zlib.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(encoded)))
	if err != nil {
		return Grant{}, damaged()
	}
	plain, err := io.ReadAll(io.LimitReader(reader, maxGrantBytes+1))
	if len(plain) > maxGrantBytes {
		return Grant{}, api.Errorf(api.TooLarge, "this share unpacks to more than %s", api.Size(maxGrantBytes)).Try("Ask for a new link.")
	}
	var grant Grant
	if err != nil || json.Unmarshal(plain, &grant) != nil || grant.URLs[grant.MetadataFile] == "" {
		return Grant{}, damaged()
	}
	return grant, nil
}

func damaged() *api.Error {
	return api.Errorf(api.Invalid, "this share link is damaged: its grant is cut short or changed").
		Try("Copy the whole link again, or ask for a new one.")
}

func tooNew(version int) *api.Error {
	return api.Errorf(api.Unsupported, "this share has format version %d, and this Bergscope reads up to %d", version, Version).
		Try("Open it with a newer Bergscope.")
}

const fileFormat = "bergscope-share"

type file struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Grant   string `json:"grant"`
}

// File returns the share file that holds a packed grant.
func File(packed string) []byte {
	content, _ := json.Marshal(file{fileFormat, Version, packed}) // a plain struct
	return append(content, '\n')
}

// ParseFile reads a share file.
func ParseFile(content []byte) (Grant, error) {
	var f file
	err := json.Unmarshal(content, &f)
	switch {
	case f.Format == fileFormat && f.Version > Version:
		return Grant{}, tooNew(f.Version)
	case err != nil || f.Format != fileFormat:
		return Grant{}, api.Errorf(api.Corrupt, "not a Bergscope share file").Try("Place the file again as it was written, or ask for a new link.")
	}
	return Unpack(f.Grant)
}
