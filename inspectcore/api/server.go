package api

// The endpoints of `bergscope serve`. Each is relative to the page, so the
// server works behind a proxy's sub-path. They need the session cookie, and a
// failure is an HTTP error whose body is the JSON of an [Error].
const (
	// SitePath answers GET with a [Site]. A static export has this file too,
	// and none of the other endpoints.
	SitePath = "site.json"
	// ResolvePath answers GET ?table=NAME with a [Resolved]. NAME is a name that
	// the server lists, or a location beneath one of its sources. Any other
	// location is OutsideTable, and any other name NotFound.
	ResolvePath = "api/resolve"
	// SignPath answers a POST of a [SignRequest] with a [SignReply].
	SignPath = "api/sign"
	// ListPath answers GET ?table=NAME&dir=PATH with a [Listing].
	ListPath = "api/list"
	// FilePath serves the URLs that the server signs for itself, with Range.
	// The signature stands in for the cookie, as a store's does.
	FilePath = "api/file"
	// BrowsePath answers GET ?in=NAME with the [Nodes] directly in that
	// namespace or folder. With no NAME it gives the top level.
	BrowsePath = "api/browse"
	// SearchPath answers GET ?q=WORDS with the tables, at any depth, whose
	// names hold every word, as [Nodes].
	SearchPath = "api/search"
	// SharePath takes the POST of the Share button.
	SharePath = "api/share"
	// RollbackPath takes the POST of the Roll back button, if [Site.Writes].
	RollbackPath = "api/rollback"
	// HealthPath answers GET with 200, and needs no cookie.
	HealthPath = "healthz"
)

// MaxSignPaths is the most paths that one [SignRequest] may hold.
const MaxSignPaths = 1000

// Site says what stands behind the page.
type Site struct {
	// Server is set by `serve`, and unset in a static export.
	Server bool `json:"server"`
	// Tables are those that were named one by one.
	Tables []SiteTable `json:"tables"`
	// Browse is set when there is a catalog, warehouse or bucket to browse.
	Browse bool `json:"browse,omitempty"`
	// Page is where the static site is hosted, for share links.
	Page string `json:"page,omitempty"`
	// Writes is set when the server accepts a rollback.
	Writes bool `json:"writes,omitempty"`
}

// SiteTable is a table that a site lists.
type SiteTable struct {
	// Name is what a link's table key holds.
	Name string `json:"name"`
	// Location is where the table lies: under `serve` only for display, and in
	// a static export a URL relative to the page.
	Location string `json:"location"`
}

// Resolved says where a named table lies and what the server signs for it.
type Resolved struct {
	// Name is the Table of later requests.
	Name string `json:"name"`
	// Location is the table's folder.
	Location string `json:"location"`
	// MetadataFile is set when a catalog or the user chose the file.
	MetadataFile string `json:"metadataFile,omitempty"`
	// Allow holds the further prefixes that may be read.
	Allow []string `json:"allow,omitempty"`
	// CatalogArg is what follows --catalog on a command line, for a table whose
	// current file only a catalog knows. It holds no secret.
	CatalogArg string `json:"catalog,omitempty"`
}

// Target is the location to open.
func (r Resolved) Target() string {
	if r.MetadataFile != "" {
		return r.MetadataFile
	}
	return r.Location
}

// SignRequest asks for a GET URL for each of one table's paths.
type SignRequest struct {
	Table string   `json:"table"`
	Paths []string `json:"paths"`
	// Stream asks for URLs on the server itself, because the browser could not
	// read the store's.
	Stream bool `json:"stream,omitempty"`
}

// SignReply answers a [SignRequest].
type SignReply struct {
	// Files has one entry for each path, in order.
	Files []SignedFile `json:"files"`
	// ValidMs is how long all of the URLs last from now. It is relative because
	// the browser's clock may be wrong.
	ValidMs int64 `json:"validMs"`
	// Streamed is set when the server carries a remote store's bytes. It is no
	// failure: it says why, and how to have the browser read the store itself.
	Streamed *Error `json:"streamed,omitempty"`
}

// SignedFile is a URL, absolute or relative to the page, or why there is none.
type SignedFile struct {
	URL   string `json:"url,omitempty"`
	Error *Error `json:"error,omitempty"`
}

// Listing is what lies directly in one of a table's folders.
type Listing struct {
	Files []string `json:"files"`
	Dirs  []string `json:"dirs"`
}

// Nodes is one level of the navigator, or the result of a search.
type Nodes struct {
	Nodes []Node `json:"nodes"`
	// More counts the matches that a search left out.
	More int `json:"more,omitempty"`
	// Searching is set while the server is still finding tables: ask again.
	Searching bool `json:"searching,omitempty"`
	// Problems are the places that could not be listed.
	Problems []*Error `json:"problems,omitempty"`
}

// Node is a table, or a namespace or folder that may hold some.
type Node struct {
	// Name is the full name: a link's table key, or [BrowsePath]'s in.
	Name string `json:"name"`
	// Label is the last part of the name.
	Label string `json:"label"`
	Table bool   `json:"table,omitempty"`
}
