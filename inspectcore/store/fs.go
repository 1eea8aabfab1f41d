package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// FS returns a driver that finds the paths beneath root in fsys, whose files
// must implement io.ReaderAt, as those of os.DirFS, os.Root and fstest.MapFS do.
func FS(fsys fs.FS, root string) Driver { return fsDriver{fsys, root} }

type fsDriver struct {
	fsys fs.FS
	root string
}

func (d fsDriver) name(full string) (string, error) {
	rel, ok := Under(full, d.root)
	if !ok {
		return "", api.Errorf(api.AccessDenied, "the path is not beneath %s", d.root).In(full)
	}
	return path.Clean(cmp.Or(rel, ".")), nil
}

func (d fsDriver) Read(ctx context.Context, path string, offset, length int64) (Chunk, error) {
	name, err := d.name(path)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return Chunk{}, err
	}
	file, err := d.fsys.Open(name)
	if err != nil {
		return Chunk{}, FSError(path, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return Chunk{}, FSError(path, err)
	}
	at, ok := file.(io.ReaderAt)
	if !ok || !info.Mode().IsRegular() {
		return Chunk{}, FSError(path, fs.ErrNotExist)
	}
	if rest := max(info.Size()-offset, 0); length < 0 || length > rest {
		length = rest
	}
	if length > MaxWholeFile {
		return Chunk{}, TooLargeToRead(path)
	}
	data := make([]byte, length)
	if n, err := at.ReadAt(data, offset); n < len(data) {
		return Chunk{}, FSError(path, err)
	}
	return Chunk{Data: data, Size: info.Size()}, nil
}

func (d fsDriver) List(ctx context.Context, dir string) ([]Entry, error) {
	name, err := d.name(dir)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	if info, err := fs.Stat(d.fsys, name); err == nil && !info.IsDir() {
		return nil, FSError(dir, fs.ErrNotExist)
	}
	found, err := fs.ReadDir(d.fsys, name)
	if err != nil {
		return nil, FSError(dir, err)
	}
	entries := make([]Entry, len(found))
	for i, entry := range found {
		entries[i] = Entry{Name: entry.Name(), Dir: entry.IsDir()}
	}
	return entries, nil
}

// FSError describes a file system's failure to read path.
func FSError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	// The error for a file in a folder's place has no portable name outside package syscall.
	case errors.Is(err, fs.ErrNotExist) || err.Error() == "not a directory":
		return api.Errorf(api.NotFound, "there is no such file").In(path).Try("Check the path.")
	case errors.Is(err, fs.ErrPermission):
		return api.Errorf(api.AccessDenied, "permission was denied").In(path).Try("Check the file's permissions.")
	}
	return api.Errorf(api.AccessDenied, "it cannot be read: %w", err).In(path)
}
