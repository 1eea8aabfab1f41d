// Package hadoop commits to a Hadoop table on local disk: a folder whose
// metadata files are named v<N>.metadata.json.
//
// A commit is one hard link, which either gives version N its name or fails
// because another writer got there first. It takes no lock, so a killed writer
// blocks nobody; iceberg-go's own Hadoop catalog leaves a claim file that
// refuses every commit for a minute.
package hadoop

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"uuid"

	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/metadata"
)

var versionName = regexp.MustCompile(`^v([0-9]{1,9})(\.gz\.metadata\.json|\.metadata\.json(\.gz)?)$`)

// VersionOf returns N for a file named v<N>.metadata.json, gzipped or not.
func VersionOf(name string) (version int, ok bool) {
	match := versionName.FindStringSubmatch(name)
	if match == nil {
		return 0, false
	}
	version, err := strconv.Atoi(match[1])
	return version, err == nil
}

// Folder is a table.CatalogIO for the one table in Dir.
type Folder struct {
	Dir  string
	Disk Disk
}

func (f Folder) path(name string) string { return filepath.Join(f.Dir, "metadata", name) }

// Newest returns the highest version and its file.
func (f Folder) Newest() (version int, path string, err error) {
	entries, err := os.ReadDir(f.path(""))
	if err != nil {
		return 0, "", err
	}
	for _, entry := range entries {
		if v, ok := VersionOf(entry.Name()); ok && (path == "" || v > version) {
			version, path = v, f.path(entry.Name())
		}
	}
	if path == "" {
		return 0, "", &fs.PathError{Op: "open", Path: f.path("v1.metadata.json"), Err: fs.ErrNotExist}
	}
	return version, path, nil
}

type version struct {
	number int
	path   string
	text   []byte
	meta   table.Metadata
}

func (f Folder) load() (v version, err error) {
	if v.number, v.path, err = f.Newest(); err != nil {
		return v, err
	}
	if v.text, err = os.ReadFile(v.path); err != nil {
		return v, err
	}
	if v.text, err = metadata.Inflate(v.text); err != nil {
		return v, fmt.Errorf("%s: %w", v.path, err)
	}
	if v.meta, err = table.ParseMetadataBytes(v.text); err != nil {
		return v, fmt.Errorf("%s: %w", v.path, err)
	}
	return v, nil
}

// LoadTable returns the table at its newest version.
func (f Folder) LoadTable(_ context.Context, id table.Identifier) (*table.Table, error) {
	v, err := f.load()
	if err != nil {
		return nil, err
	}
	return table.New(id, v.meta, v.path, func(context.Context) (icebergio.IO, error) { return f.Disk, nil }, f), nil
}

// CommitTable applies updates to the newest version if it meets the
// requirements. If it does not, or another writer wins the next version, the
// error is table.ErrCommitFailed.
func (f Folder) CommitTable(_ context.Context, _ table.Identifier, requirements []table.Requirement, updates []table.Update) (table.Metadata, string, error) {
	base, err := f.load()
	if err != nil {
		return nil, "", err
	}
	for _, requirement := range requirements {
		if err := requirement.Validate(base.meta); err != nil {
			return nil, "", fmt.Errorf("%w: %w", table.ErrCommitFailed, err)
		}
	}
	recorded := strings.TrimSuffix(base.meta.Location(), "/") + "/metadata/" + filepath.Base(base.path)
	next, err := table.UpdateTableMetadata(base.meta, updates, recorded)
	if err != nil {
		return nil, "", err
	}
	// iceberg-go checks this itself only for a snapshot that has a parent.
	if next.Version() > 1 && len(next.Snapshots()) > len(base.meta.Snapshots()) && next.LastSequenceNumber() <= base.meta.LastSequenceNumber() {
		return nil, "", fmt.Errorf("%w: another snapshot has taken the sequence number", table.ErrCommitFailed)
	}
	text, err := amend(base, next)
	if err != nil {
		return nil, "", err
	}
	zipped := strings.EqualFold(next.Properties()[table.MetadataCompressionKey], table.MetadataCompressionCodecGzip)
	path, err := f.Publish(base.number+1, text, zipped)
	return next, path, err
}

// Publish makes text the given version, unless that version exists.
func (f Folder) Publish(number int, text []byte, zipped bool) (string, error) {
	path := f.path(fmt.Sprintf("v%d.metadata.json", number))
	if zipped {
		path = f.path(fmt.Sprintf("v%d.gz.metadata.json", number))
		var packed bytes.Buffer
		zip := gzip.NewWriter(&packed)
		_, _ = zip.Write(text) // a Buffer cannot fail
		_ = zip.Close()
		text = packed.Bytes()
	}
	temporary := f.path("." + uuid.New().String() + ".tmp")
	defer func() { _ = os.Remove(temporary) }()
	if err := f.Disk.WriteFile(temporary, text); err != nil {
		return "", err
	}
	// The link alone would miss a rival that chose the other spelling, or that
	// has since moved on and deleted this version as old.
	f.Disk.step()
	err := fs.ErrExist
	if newest, taken, _ := f.Newest(); taken == "" || newest < number {
		err = os.Link(temporary, path)
	}
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%w: another writer committed version %d first", table.ErrCommitFailed, number)
	} else if err != nil {
		return "", err
	}
	if !f.Disk.Scratch {
		syncFolder(f.path(""))
	}
	return path, f.UpdateHint()
}

// UpdateHint leaves version-hint.text holding the newest version's number.
func (f Folder) UpdateHint() error {
	hint := f.path("version-hint.text")
	for { // a slower writer may overwrite a newer hint, so each looks again after writing
		newest, _, err := f.Newest()
		if err != nil {
			return err
		}
		number := strconv.Itoa(newest)
		if text, _ := os.ReadFile(hint); string(text) == number {
			return nil
		}
		temporary := f.path("." + uuid.New().String() + ".tmp")
		if err := f.Disk.WriteFile(temporary, []byte(number)); err != nil {
			return err
		}
		// Hadoop's local file system would reject the new hint by the old one's checksum.
		_ = os.Remove(f.path(".version-hint.text.crc"))
		f.Disk.step()
		if err := os.Rename(temporary, hint); err != nil {
			return errors.Join(err, os.Remove(temporary))
		}
	}
}
