package api

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Code classifies a failure. Callers branch on it, never on message text.
type Code string

// The failure codes. They survive the trip out of the worker.
const (
	Invalid       Code = "invalid"        // the request is malformed: wrong usage
	BadArgument   Code = "bad_argument"   // a well-formed request names something this table lacks
	NotFound      Code = "not_found"      // a file, folder or table does not exist
	NotATable     Code = "not_a_table"    // the location holds something other than an Iceberg table
	Ambiguous     Code = "ambiguous"      // more than one reading is possible
	Corrupt       Code = "corrupt"        // a file is not what its format requires
	Unsupported   Code = "unsupported"    // valid, but it cannot be read or written exactly
	TooLarge      Code = "too_large"      // past a stated limit
	OutsideTable  Code = "outside_table"  // a recorded path lies beyond what the user allowed
	NotGranted    Code = "not_granted"    // a share link or exported site does not include the file
	NoCredentials Code = "no_credentials" // nothing to sign or authenticate with
	AccessDenied  Code = "access_denied"  // the store or server refused
	WrongRegion   Code = "wrong_region"   // the bucket is in another region
	Expired       Code = "expired"        // a presigned URL or share link has run out
	Blocked       Code = "blocked"        // the browser could not read the reply, as under CORS
	Unavailable   Code = "unavailable"    // a passing fault: throttling, a 5xx, a dropped connection
	Conflict      Code = "conflict"       // the table moved on during a write
	Canceled      Code = "canceled"       // the caller gave up
	Internal      Code = "internal"       // a fault in Bergscope
)

// Error names the file, the cause and the next step. Error() joins them; the
// page lays them out separately.
type Error struct {
	Code   Code   `json:"code"`
	File   string `json:"file,omitempty"` // as the table records it, never a presigned URL
	Cause  string `json:"cause"`
	Next   string `json:"next,omitempty"`
	Detail string `json:"detail,omitempty"` // preformatted lines: a caret under a typo, a CORS rule
	Prefix string `json:"prefix,omitempty"` // under OutsideTable, what to allow
	Err    error  `json:"-"`
}

// Errorf makes an Error whose cause is the formatted text. %w keeps the
// wrapped error for errors.Is.
func Errorf(code Code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Cause: err.Error(), Err: errors.Unwrap(err)}
}

// In returns a copy that names the file.
func (e *Error) In(file string) *Error {
	c := *e
	c.File = file
	return &c
}

// Try returns a copy that gives the next step, as a full sentence.
func (e *Error) Try(format string, args ...any) *Error {
	c := *e
	c.Next = fmt.Sprintf(format, args...)
	return &c
}

func (e *Error) Error() string {
	text := e.Cause
	if e.File != "" {
		text = e.File + ": " + text
	}
	if e.Next != "" {
		text = strings.TrimSuffix(text, ".") + ". " + e.Next
	}
	if e.Detail != "" {
		text += "\n" + e.Detail
	}
	return text
}

func (e *Error) Unwrap() error { return e.Err }

// AsError returns the Error inside err, or describes err as one. It returns
// nil for nil.
func AsError(err error) *Error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if errors.Is(err, context.Canceled) {
		return &Error{Code: Canceled, Cause: "canceled", Err: err}
	}
	return &Error{Code: Internal, Cause: err.Error(), Err: err}
}

// CodeOf returns err's code, or "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	return AsError(err).Code
}

// Damaged reports a decoder's failure as a fault of the file, where what is
// the format that was expected ("Parquet file"). An error that already has a
// code keeps it and gains the file's name.
func Damaged(file, what string, err error) error {
	e := AsError(err)
	switch {
	case e == nil:
		return nil
	case e.Code == Internal:
		return Errorf(Corrupt, "not a readable %s: %w", what, err).In(file).
			Try("Restore the file from a copy, or choose a snapshot that does not need it.")
	case e.File == "" && e.Code != Canceled:
		return e.In(file)
	}
	return e
}
