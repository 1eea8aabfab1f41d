package hadoop

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	icebergio "github.com/apache/iceberg-go/io"
)

// Disk is the local file system as iceberg-go's writers want it. Unlike
// theirs it takes paths literally, never overwrites a file, and has each file
// on the disk before Close returns, so a commit cannot outlive its data.
type Disk struct {
	// Scratch skips waiting for the disk, for a table nobody would miss.
	Scratch bool
	// Step, if set, is called before each change to the disk, so that a test can die there.
	Step func()
}

func (d Disk) step() {
	if d.Step != nil {
		d.Step()
	}
}

// LocalPath returns the path on disk for a plain path or a file: URL.
func LocalPath(location string) (path string, local bool) {
	if rest, ok := strings.CutPrefix(location, "file:"); ok {
		rest = strings.TrimPrefix(rest, "//localhost")
		return filepath.Clean(filepath.FromSlash(rest)), true
	}
	return filepath.Clean(location), !strings.Contains(location, "://")
}

func onDisk(name string) (string, error) {
	path, local := LocalPath(name)
	if !local {
		return "", &fs.PathError{Op: "open", Path: name, Err: errors.New("a table on local disk cannot keep files in an object store")}
	}
	return path, nil
}

// Open opens a file for reading.
func (Disk) Open(name string) (icebergio.File, error) {
	path, err := onDisk(name)
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// Remove deletes a file.
func (Disk) Remove(name string) error {
	path, err := onDisk(name)
	if err != nil {
		return err
	}
	return os.Remove(path)
}

// Create makes a new file, and its folder if need be.
func (d Disk) Create(name string) (icebergio.FileWriter, error) {
	path, err := onDisk(name)
	if err != nil {
		return nil, err
	}
	if err := d.makeFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	d.step()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	d.step()
	if d.Scratch {
		return file, nil
	}
	return durableFile{file}, nil
}

// WriteFile makes a new file with the given content.
func (d Disk) WriteFile(name string, content []byte) error {
	file, err := d.Create(name)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (d Disk) makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := d.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if !d.Scratch {
		syncFolder(filepath.Dir(dir))
	}
	return nil
}

type durableFile struct{ *os.File }

func (f durableFile) Close() error {
	err := errors.Join(f.Sync(), f.File.Close())
	syncFolder(filepath.Dir(f.Name()))
	return err
}

// syncFolder makes a new name durable where the system can; Windows and some
// network file systems cannot sync a folder at all.
func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
