package api

import (
	"net/url"
	"strings"
	"time"
)

// Prefixes of a link's table that is neither a URL nor a listed name.
const (
	SharePrefix  = "share:"  // then a packed grant, or the URL of a share file
	FolderPrefix = "folder:" // then the name of a folder dropped on the page
)

// TableLabel returns a link's table as it may be shown, with no signature.
func TableLabel(table string) string {
	switch {
	case strings.HasPrefix(table, SharePrefix):
		return "shared table"
	case strings.HasPrefix(table, FolderPrefix):
		return strings.TrimPrefix(table, FolderPrefix)
	case hasQuery(table):
		table, _, _ = strings.Cut(table, "?")
	}
	return table
}

// CanRemember reports whether a link's table may be kept among recent tables:
// it holds no signature, and still means something after a reload.
func CanRemember(table string) bool { return TableLabel(table) == table }

func hasQuery(table string) bool {
	address, _, found := strings.Cut(table, "?")
	if !found {
		return false
	}
	parsed, err := url.Parse(address)
	return err != nil || parsed.Scheme == "" || parsed.Scheme == "http" || parsed.Scheme == "https"
}

// SiteFile is the name of the [Site] document, which lies beside the page.
const SiteFile = "site.json"

// SiteVersion is the format version of the site documents that are written.
const SiteVersion = 1

// Site tells the page what is hosting it.
type Site struct {
	Version int `json:"version"`
	// Served is set by the server, which lists tables and signs URLs.
	Served bool `json:"served,omitempty"`
	// Tables are the tables that were exported with a static site.
	Tables []SiteTable `json:"tables,omitempty"`
}

// SiteTable is an exported table.
type SiteTable struct {
	Name string `json:"name"` // a link's table
	Path string `json:"path"` // its folder: a literal path relative to the page
}

// Grant says what a share link exposes, and for how long.
type Grant struct {
	Expires  time.Time `json:"expires"`
	Snapshot string    `json:"snapshot,omitempty"` // empty for a table with none
	WithRows bool      `json:"withRows,omitempty"`
	Files    int       `json:"files"`
}

// SharePath is where the server takes a [ShareRequest], relative to the page.
const SharePath = "api/share"

// ShareRequest asks the server for a share link.
type ShareRequest struct {
	Table string `json:"table"`
	// Fragment is the view to open, as in a page link. Its selector chooses
	// the snapshot that is granted.
	Fragment string `json:"fragment"`
	Expires  string `json:"expires,omitempty"` // "24h", "7d"
	WithRows bool   `json:"withRows,omitempty"`
	Page     string `json:"page,omitempty"` // overrides the server's --page
	// FileURL is where the user will place the share file, if one is needed.
	FileURL string `json:"fileUrl,omitempty"`
}

// Shared is a share link, and what its maker should know.
type Shared struct {
	Link  string   `json:"link"`
	Grant Grant    `json:"grant"`
	Notes []string `json:"notes"` // what it exposes, and when it really expires
	// File is set where the URLs are too many for a link. It must be placed at
	// FileURL, under FileName, before Link works.
	File     []byte `json:"file,omitempty"`
	FileName string `json:"fileName,omitempty"`
	FileURL  string `json:"fileUrl,omitempty"`
}
