package check

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/avro"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
)

const (
	// headBytes of a damaged file are read to see what it is, and quotedBytes are shown.
	headBytes   = 512
	quotedBytes = 48
	// maxOutages is how many files in a row a browser may block before the store counts as out of reach.
	maxOutages = 2 * fetches
)

// format is how a kind of file begins and, if it has a footer, ends.
type format struct {
	name   string
	starts []string
	footed bool
}

// bareVectors is the format of deletion vectors outside a Puffin file. They
// begin with their length, or with the version byte of Delta's files.
const bareVectors = "vectors"

func formatNamed(name string) format {
	switch name {
	case "PARQUET":
		return format{"Parquet", []string{"PAR1"}, true}
	case "ORC":
		return format{"ORC", []string{"ORC"}, true}
	case "PUFFIN":
		return format{"Puffin", []string{"PFA1"}, true}
	case bareVectors:
		return format{name: "a deletion vector", starts: []string{"\x00", "\x01"}}
	case "JSON":
		return format{name: "JSON", starts: []string{"{", "\x1f\x8b"}}
	}
	return format{name: "Avro", starts: []string{"Obj\x01"}}
}

// damage is why a file does not read.
type damage struct {
	cause    *api.Error
	code     string
	state    string // completes "This data file "
	evidence string
}

// diagnose looks at a file that a reader refused, to say what became of it.
func diagnose(ctx context.Context, file *store.File, formatName string, cause error) *damage {
	d := &damage{cause: api.AsError(cause), code: UnreadableFile, state: "could not be read"}
	d.evidence = sentence(d.cause.Cause)
	switch d.cause.Code {
	case api.NotFound:
		d.code, d.state, d.evidence = MissingFile, "is missing", "Nothing is at "+file.Path+"."
		if store.IsHTTP(file.Path) {
			d.evidence = "The host has nothing at " + file.Path + ", or answers there with a page of HTML."
		}
	case api.Corrupt:
		d.code, d.state = CorruptFile, "is damaged"
		end, size, err := file.Tail(ctx, headBytes)
		if err != nil {
			break
		}
		if head, err := file.ReadRange(ctx, 0, min(size, headBytes)); err == nil {
			d.refine(formatNamed(formatName), head, end, size, file.SizeHint())
		}
	}
	return d
}

func (d *damage) refine(f format, head, end []byte, size, recorded int64) {
	sizes := "It has " + api.Plural(size, "byte")
	if recorded > 0 {
		sizes += ", and " + api.Count(recorded) + " are recorded"
	}
	if f.name == "JSON" {
		head = bytes.TrimLeft(head, "\ufeff \t\r\n")
	}
	begins, ends := false, false
	for _, start := range f.starts {
		begins = begins || strings.HasPrefix(start, string(head[:min(len(head), len(start))]))
		// ORC's last byte is the length of its postscript.
		ends = ends || size > 2*int64(len(start)) && bytes.Contains(end[max(len(end)-len(start)-1, 0):], []byte(start))
	}
	switch {
	case size == 0:
		d.code, d.state, d.evidence = EmptyFile, "is empty", sizes+"."
	case !begins:
		d.code, d.state = WrongFormat, "is not "+f.name
		if bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) {
			d.state += ": it holds HTML or XML, such as an error page"
		}
		d.evidence = fmt.Sprintf("%s. It begins %+q.", sizes, head[:min(len(head), quotedBytes)])
	case f.footed && !ends, !f.footed && size < recorded, errors.Is(d.cause, avro.ErrTruncated), errors.Is(d.cause, io.ErrUnexpectedEOF):
		d.code, d.state, d.evidence = TruncatedFile, "is cut short", sizes+". It begins as "+f.name+" does, but does not end so."
	}
}

// diagnoseRecorded is diagnose for a path as the table records it.
func diagnoseRecorded(ctx context.Context, t *source.Table, path, formatName string, size int64, cause error) *damage {
	if cause == nil {
		return nil
	}
	file, err := t.File(path, size)
	if err != nil {
		cause = err
	}
	return diagnose(ctx, file, formatName, cause)
}

// judge tells whether a failure is the file's own. An error means that the rest
// of the table would fail the same way, so that the check cannot go on.
func (c *checker) judge(path string, d *damage) (faulty bool, err error) {
	if d == nil {
		c.outages = 0
		return false, nil
	}
	switch d.cause.Code {
	case api.NotGranted:
		if !c.quiet {
			c.notGranted = append(c.notGranted, path)
		}
		return false, nil
	case api.Canceled, api.Internal, api.NoCredentials, api.Expired, api.WrongRegion, api.Unavailable:
		return false, d.cause
	case api.Blocked: // a browser may say no more than this of one missing file
		if c.outages++; c.outages >= maxOutages {
			return false, d.cause
		}
	}
	return true, nil
}

const restoreIt = "Restore it from a backup, or from an earlier version of the object."

// finding words the damage to a file of some kind, which the commit addedBy added.
func (d *damage) finding(meta *metadata.Metadata, kind, path string, addedBy int64) api.Finding {
	f := api.Finding{Code: d.code, Severity: api.SeverityError, Path: path, Message: "This " + kind + " " + d.state + ".", Evidence: d.evidence}
	if f.Fix = d.cause.Next; d.code == UnreadableFile {
		return f
	}
	f.Fix = restoreIt
	if d.code == MissingFile && strings.Contains(d.cause.Next, "--allow") {
		f.Fix += " It is recorded outside the table's location. " + d.cause.Next
	}
	if added := meta.Snapshot(addedBy); added != nil {
		f.Evidence += fmt.Sprintf(" Snapshot %d added it at %s.", added.ID, api.Time(added.TimestampMs))
		if parent := meta.Parent(added); parent != nil {
			f.Fix += fmt.Sprintf(" Snapshot %d is the last from before it was added.", parent.ID)
		}
	}
	return f
}

// Unopened turns the failure to open a table into a finding, if it is the fault
// of a metadata file.
func Unopened(ctx context.Context, driver store.Driver, failure error) (api.Finding, bool) {
	cause := api.AsError(failure)
	isMetadata := strings.HasSuffix(strings.TrimSuffix(cause.File, ".gz"), ".json")
	if cause.File == "" || cause.Code != api.Corrupt && (cause.Code != api.NotFound || !isMetadata) {
		return api.Finding{}, false
	}
	file := store.New(driver).File(cause.File, 0)
	if data, err := file.ReadAll(ctx); err == nil && endsEarly(data) {
		cause = &api.Error{Code: api.Corrupt, File: cause.File, Err: io.ErrUnexpectedEOF}
	}
	d := diagnose(ctx, file, "JSON", cause)
	f := api.Finding{
		Code: d.code, Severity: api.SeverityError, Path: cause.File, Message: "This metadata file " + d.state + ".", Evidence: d.evidence,
		Fix: restoreIt,
	}
	if earlier := source.LastParsable(ctx, driver, cause.File); earlier != "" {
		f.Fix += " Failing that, point the catalog or the version hint at " + earlier + ", the last one that parses, which loses the later commits."
		f.Link = api.Link{Table: earlier, View: api.ViewCheck}.Fragment()
	}
	return f, true
}

func endsEarly(metadataFile []byte) bool {
	text, err := metadata.Inflate(metadataFile)
	if err == nil {
		err = json.NewDecoder(bytes.NewReader(text)).Decode(&struct{}{})
	}
	return errors.Is(err, io.ErrUnexpectedEOF)
}
