package tableops

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"

	icebergio "github.com/apache/iceberg-go/io"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Storage reaches a table's files in place of the catalog's own storage client.
// If it also has a method Delete(ctx, path) error, that removes the files of a
// commit that failed; otherwise they stay, unused.
type Storage interface {
	store.Driver
	// Upload writes a new object in an object store. One that exists is api.Conflict.
	Upload(ctx context.Context, path string, data []byte) error
}

// storageIO lets iceberg-go's writers use a Storage.
type storageIO struct {
	ctx     context.Context
	storage Storage
	table   *source.Table
}

// LargestFile bounds the memory that a file takes until it is uploaded.
func (storageIO) LargestFile() int64 { return 64 << 20 }

func (s storageIO) Open(name string) (icebergio.File, error) {
	file, err := s.table.File(name, 0)
	if err != nil {
		return nil, err
	}
	data, err := file.ReadAll(s.ctx)
	return download{bytes.NewReader(data)}, err
}

func (s storageIO) Remove(name string) error {
	deleter, ok := s.storage.(interface {
		Delete(ctx context.Context, path string) error
	})
	file, err := s.table.File(name, 0)
	if !ok || err != nil {
		return err
	}
	return deleter.Delete(context.WithoutCancel(s.ctx), file.Path)
}

func (s storageIO) Create(name string) (icebergio.FileWriter, error) {
	return &upload{finish: func(data []byte) error { return s.WriteFile(name, data) }}, nil
}

func (s storageIO) WriteFile(name string, data []byte) error {
	file, err := s.table.File(name, 0)
	if err != nil {
		return err
	}
	attempts := 0
	_, err = store.Retry(s.ctx, func() (struct{}, error) {
		attempts++
		return struct{}{}, s.storage.Upload(s.ctx, file.Path, data)
	})
	if attempts > 1 && api.CodeOf(err) == api.Conflict {
		return nil // the name is ours alone, so an earlier attempt got through
	}
	return err
}

type upload struct {
	bytes.Buffer
	finish func([]byte) error
}

func (u *upload) Close() error {
	finish := u.finish
	if u.finish = nil; finish == nil {
		return nil
	}
	return finish(u.Bytes())
}

type download struct{ *bytes.Reader }

func (download) Close() error                 { return nil }
func (d download) Stat() (fs.FileInfo, error) { return sizeInfo{size: d.Size()}, nil }

// sizeInfo tells a size, which is all that iceberg-go asks of a file.
type sizeInfo struct {
	fs.FileInfo
	size int64
}

func (s sizeInfo) Size() int64 { return s.size }

// fileDriver lets the reader use the writer's storage client.
type fileDriver struct{ files icebergio.IO }

func (d fileDriver) Read(_ context.Context, path string, offset, length int64) (store.Chunk, error) {
	file, err := d.files.Open(path)
	if err != nil {
		return store.Chunk{}, unreadable(path, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return store.Chunk{}, unreadable(path, err)
	}
	if rest := max(info.Size()-offset, 0); length < 0 || length > rest {
		length = rest
	}
	data := make([]byte, length)
	if length > 0 {
		if n, err := file.ReadAt(data, offset); n < len(data) || err != nil && !errors.Is(err, io.EOF) {
			return store.Chunk{}, unreadable(path, err)
		}
	}
	return store.Chunk{Data: data, Size: info.Size()}, nil
}

func unreadable(path string, err error) error {
	code := api.Unavailable
	if errors.Is(err, fs.ErrNotExist) {
		code = api.NotFound
	} else if errors.Is(err, fs.ErrPermission) {
		code = api.AccessDenied
	}
	return api.Errorf(code, "the file cannot be read: %w", err).In(path)
}
