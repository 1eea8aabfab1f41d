package api

import (
	"strings"
	"time"
)

// FolderPrefix starts a link's table that names a folder dropped on the page.
const FolderPrefix = "folder:"

// TableLabel returns a link's table as it may be shown, with no signature.
func TableLabel(table string) string {
	if name, dropped := strings.CutPrefix(table, FolderPrefix); dropped {
		return name
	}
	scheme, _, absolute := strings.Cut(strings.ToLower(table), "://")
	if end := strings.IndexAny(table, "?#"); end >= 0 && (!absolute || scheme == "http" || scheme == "https") {
		return table[:end]
	}
	return table
}

// CanRemember reports whether a link's table may be kept among recent tables:
// it needs no signature, and still means something after a reload.
func CanRemember(link Link) bool { return link.Share == "" && TableLabel(link.Table) == link.Table }

// Grant says what a share link exposes, and for how long.
type Grant struct {
	Expires  time.Time `json:"expires"`
	Snapshot string    `json:"snapshot,omitempty"` // empty for a table with none
	WithRows bool      `json:"withRows,omitempty"`
	// AllSnapshots is set when the manifests of the other snapshots are granted too.
	AllSnapshots bool `json:"allSnapshots,omitempty"`
}

// ShareRequest asks the server for a share link.
type ShareRequest struct {
	// Fragment is the table and view to open, as in a page link. Its selector
	// chooses the snapshot that is granted.
	Fragment     string `json:"fragment"`
	Expires      string `json:"expires,omitempty"` // "24h", "7d"
	WithRows     bool   `json:"withRows,omitempty"`
	AllSnapshots bool   `json:"allSnapshots,omitempty"`
	Page         string `json:"page,omitempty"` // for a server with no --page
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
