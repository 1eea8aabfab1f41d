package api

import "encoding/json"

// Method names what a [Call] asks of the engine.
type Method string

// The engine's methods. Every call carries all that is needed to answer it, so
// a restarted engine can be sent the same call again.
const (
	MethodOpen    Method = "open"    // replies with Opened
	MethodAsk     Method = "ask"     // replies with the Op's document, or its records as a JSON array
	MethodWindow  Method = "window"  // replies with Window
	MethodRecord  Method = "record"  // replies with []Value, the row at Call.Offset
	MethodRead    Method = "read"    // replies with a piece of the encoded records, from byte Call.Offset
	MethodNewer   Method = "newer"   // replies with Newer
	MethodRelease Method = "release" // forgets Call.Result or, without one, the table
	MethodCancel  Method = "cancel"  // stops the call whose ID this call repeats; it has no reply
)

// Call is a message to the engine.
type Call struct {
	ID     int    `json:"id"` // set by the JavaScript that carries it
	Method Method `json:"method"`
	Table  Source `json:"table"`

	// Result is the caller's number for the records that answer Request. The
	// engine starts them on first mention and holds them until released.
	Result  int          `json:"result,omitempty"`
	Request *Request     `json:"request,omitempty"`
	Window  *WindowQuery `json:"window,omitempty"`
	Format  string       `json:"format,omitempty"`
	Offset  int64        `json:"offset,omitempty"`
}

// Source says which table a call is about, and how to reach it.
type Source struct {
	Handle int      `json:"handle"`          // the caller's number for this opening of the table
	Table  string   `json:"table"`           // a link's table: a URL, a listed name or a dropped folder
	Share  string   `json:"share,omitempty"` // a link's share: a packed grant, or the URL of a share file
	Allow  []string `json:"allow,omitempty"`
	// Base is the URL that a relative Table is resolved against, and Hook says
	// that the embedding site signs the URLs. The carrying JavaScript sets both.
	Base string `json:"base,omitempty"`
	Hook bool   `json:"hook,omitempty"`
	// Pinned is the metadata file that the first opening chose. A restarted
	// engine opens that one, so a view never moves by itself.
	Pinned string `json:"pinned,omitempty"`
}

// Reply is a message from the engine: news of a call, or with Done its end.
type Reply struct {
	ID       int       `json:"id"`
	Progress *Progress `json:"progress,omitempty"`
	Note     string    `json:"note,omitempty"`
	Status   *Status   `json:"status,omitempty"`

	Done  bool   `json:"done,omitempty"`
	More  bool   `json:"more,omitempty"` // a read has further pieces
	Body  []byte `json:"-"`              // travels beside the reply, so that only its reader parses it
	Error *Error `json:"error,omitempty"`
}

// Access is the way a table's bytes reach the browser.
type Access string

// The ways to reach a table.
const (
	AccessSigned   Access = "signed"   // from the store, by presigned URLs
	AccessStreamed Access = "streamed" // through the server
	AccessPlain    Access = "plain"    // from a static host
	AccessShared   Access = "shared"   // by the URLs of a share link
	AccessFolder   Access = "folder"   // from a folder on this machine
)

// Status is what the status line says of an open table.
type Status struct {
	Traffic Traffic `json:"traffic"`
	Access  Access  `json:"access"`
	// Summary is the access in a few words: "streamed by the server (CORS)".
	Summary string `json:"summary"`
	// Why explains a fallback, with the CORS rule to paste where that is the cure.
	Why *Error `json:"why,omitempty"`
}

// Opened describes a table that has just been opened.
type Opened struct {
	Location     string   `json:"location"`
	MetadataFile string   `json:"metadataFile"`
	Notes        []string `json:"notes,omitempty"`
	Status       Status   `json:"status"`
	Grant        *Grant   `json:"grant,omitempty"` // set for a share link
}

// Newer says whether the table has moved on since it was opened.
type Newer struct {
	Changed      bool   `json:"changed"`
	Snapshots    int    `json:"snapshots"` // how many are new
	MetadataFile string `json:"metadataFile"`
}

// Arrangement filters and sorts a held result. The zero value is the result as it came.
type Arrangement struct {
	Where   string `json:"where,omitempty"`
	OrderBy string `json:"orderBy,omitempty"` // "a desc, b"; it needs every row
}

// WindowQuery asks for the cells of some rows of a result.
type WindowQuery struct {
	Arrangement
	Offset  int64 `json:"offset"`
	Count   int   `json:"count"`
	Columns []int `json:"columns,omitzero"` // indexes into Window.Columns; nil is all
	// Brief cuts nested values shorter, for a caller that only shows their start.
	Brief bool `json:"brief,omitempty"`
	// Headless leaves out Window.Columns, for a caller that has them.
	Headless bool `json:"headless,omitempty"`
	// ToEnd waits for the whole result. Otherwise the engine pulls only as many
	// rows as the window needs.
	ToEnd bool `json:"toEnd,omitempty"`
}

// Window is some rows of a result, ready to display.
type Window struct {
	Columns []ResultColumn `json:"columns"` // all of them, whichever were asked for
	Offset  int64          `json:"offset"`
	Rows    []Row          `json:"rows"`
	Matched int64          `json:"matched"` // rows in the view so far
	Loaded  int64          `json:"loaded"`  // rows held so far, before the view's filter
	Done    bool           `json:"done"`    // the result is complete, so both counts are final
	Notes   []string       `json:"notes,omitempty"`
}

// ResultColumn heads a column of a result.
type ResultColumn struct {
	Name    string `json:"name"`
	Type    string `json:"type"` // Iceberg's name for it
	FieldID int    `json:"fieldId"`
	Numeric bool   `json:"numeric,omitempty"`
	Nested  bool   `json:"nested,omitempty"`
}

// Row is one row of a Window.
type Row struct {
	Index int64 `json:"i"` // its place in the result as it came, whatever the view
	// Cells has one line for each column asked for, or nil for null. An empty
	// string is empty, binary is hex with its length, and a long value ends in "…".
	Cells []*string `json:"c"`
}

// Value is the whole of one cell.
type Value struct {
	Null bool            `json:"null,omitempty"`
	Text string          `json:"text"` // nested values are indented JSON
	JSON json.RawMessage `json:"json"` // as in jsonl
	// Match is an EXPR that is true where the column holds this value, or empty
	// for a type that EXPR cannot compare.
	Match string `json:"match,omitempty"`
}

// DecodeServerReply fills document from a reply of the server, or returns the
// Error that the reply holds.
func DecodeServerReply(status int, body []byte, document any) error {
	if status/100 == 2 {
		if err := json.Unmarshal(body, document); err != nil {
			return Errorf(Corrupt, "the server's reply is not the JSON that was expected: %w", err).
				Try("Reload the page. If a proxy stands in front of Bergscope, check that you are signed in to it.")
		}
		return nil
	}
	var failure Error
	if json.Unmarshal(body, &failure) == nil && failure.Code != "" {
		return &failure
	}
	code := Unavailable
	switch status {
	case 401, 403:
		code = AccessDenied
	case 404, 405:
		code = NotFound
	}
	return Errorf(code, "the server answered with status %d", status).
		Try("Check that bergscope serve is running, and open the URL that it printed.")
}
