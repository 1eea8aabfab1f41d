package site

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/bergscope/bergscope/inspectcore/api"
)

const (
	ledgerFile    = ".bergscope-export.json"
	ledgerVersion = 1
)

// ledger records what export wrote, so that it never replaces anything else.
type ledger struct {
	Version int `json:"version"`
	// Files has the SHA-256 of each file, or "" for one that is about to be written.
	Files map[string]string `json:"files"`
	// Tables has a mark of each exported table's identity, by its name.
	Tables map[string]string `json:"tables"`
}

// folder is the site's folder. Nothing is written outside it, even through a link.
type folder struct {
	root *os.Root

	mu     sync.Mutex
	ledger ledger
}

func openFolder(dir string) (*folder, error) {
	f := &folder{ledger: ledger{Version: ledgerVersion}}
	err := os.MkdirAll(dir, 0o755)
	if err == nil {
		f.root, err = os.OpenRoot(dir)
	}
	if err != nil {
		return nil, cannotWrite(dir, err)
	}
	content, err := f.root.ReadFile(ledgerFile)
	if !errors.Is(err, fs.ErrNotExist) && (json.Unmarshal(content, &f.ledger) != nil || f.ledger.Version != ledgerVersion) {
		_ = f.root.Close()
		return nil, api.Errorf(api.Conflict, "this record of an earlier export is damaged, or from a newer Bergscope").
			In(filepath.Join(dir, ledgerFile)).Try("Export to a new folder.")
	}
	if f.ledger.Files == nil || f.ledger.Tables == nil {
		f.ledger.Files, f.ledger.Tables = map[string]string{}, map[string]string{}
	}
	return f, nil
}

func cannotWrite(path string, err error) error {
	return api.Errorf(api.AccessDenied, "it could not be written: %w", err).In(path).Try("Check the folder's permissions and free space.")
}

func (f *folder) describe(name string) string {
	return filepath.Join(f.root.Name(), filepath.FromSlash(name))
}

// claim refuses a name at which lies anything but what export wrote. intact
// means that the file is there, whole.
func (f *folder) claim(name string) (intact bool, err error) {
	recorded, written := f.ledger.Files[name]
	_, err = f.root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.ledger.Files[name] = ""
		return false, nil
	case err != nil:
		return false, cannotWrite(f.describe(name), err)
	case written && (recorded == "" || recorded == f.hash(name)):
		return recorded != "", nil
	}
	cause := "export did not write this file, and will not replace it"
	if written {
		cause = "this file has been changed since export wrote it, and will not be replaced"
	}
	return false, api.Errorf(api.Conflict, "%s", cause).In(f.describe(name)).Try("Move it away, or export to another folder.")
}

func (f *folder) hash(name string) string {
	file, err := f.root.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// write makes a claimed file, which appears whole or not at all.
func (f *folder) write(name string, fill func(io.Writer) error) (err error) {
	temporary := ".bergscope-" + rand.Text() + ".tmp"
	file, err := f.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return cannotWrite(f.describe(name), err)
	}
	sum := sha256.New()
	if err = errors.Join(fill(io.MultiWriter(file, sum)), file.Close()); err == nil {
		err = errors.Join(f.root.MkdirAll(path.Dir(name), 0o755), f.root.Rename(temporary, name))
	}
	if err != nil {
		_ = f.root.Remove(temporary)
		if api.CodeOf(err) == api.Internal {
			return cannotWrite(f.describe(name), err)
		}
		return api.AsError(err)
	}
	if name != ledgerFile {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.ledger.Files[name] = hex.EncodeToString(sum.Sum(nil))
	}
	return nil
}

func (f *folder) writeBytes(name string, content []byte) error {
	return f.write(name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// save writes the ledger. It drops the claims that came to nothing if settle is set.
func (f *folder) save(settle bool) error {
	for name, hash := range f.ledger.Files {
		if settle && hash == "" {
			if f.ledger.Files[name] = f.hash(name); f.ledger.Files[name] == "" {
				delete(f.ledger.Files, name)
			}
		}
	}
	return f.writeBytes(ledgerFile, jsonOf(f.ledger))
}

// remove deletes a file if it is still as export wrote it.
func (f *folder) remove(name string) {
	if f.hash(name) == f.ledger.Files[name] && f.root.Remove(name) == nil {
		delete(f.ledger.Files, name)
	}
}

func jsonOf(document any) []byte {
	content, _ := json.MarshalIndent(document, "", "  ") // plain structs
	return append(content, '\n')
}
