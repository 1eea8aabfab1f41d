package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// disk is the local file system beneath some prefixes. A symbolic link works
// only if it ends beneath one of them.
type disk struct{ prefixes []address }

// openFile finds where key really lies, then opens that through an os.Root, so
// that a link swapped in between the two steps cannot lead out either.
func (d disk) openFile(key string) (*os.File, error) {
	if file := d.openDirectly(key); file != nil {
		return file, nil
	}
	target, err := filepath.EvalSymlinks(key)
	if err != nil {
		return nil, err
	}
	root, name, err := d.rootOf(target)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenFile(name, readFlags, 0)
}

// Without O_NONBLOCK, opening a named pipe would wait for a writer.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

// openDirectly is the usual case, at a fraction of the system calls: the file
// exists, and no link leaves the first prefix.
func (d disk) openDirectly(key string) *os.File {
	name, ok := store.Under(key, d.prefixes[0].key)
	if !ok || name == "" || d.prefixes[0].kind != onDisk {
		return nil
	}
	root, err := os.OpenRoot(d.prefixes[0].key)
	if err != nil {
		return nil
	}
	defer root.Close()
	file, _ := root.OpenFile(name, readFlags, 0) // the long way finds the reason
	return file
}

func (d disk) rootOf(target string) (root *os.Root, name string, err error) {
	for _, prefix := range d.prefixes {
		if prefix.kind != onDisk {
			continue
		}
		dir, err := filepath.EvalSymlinks(prefix.key)
		if err != nil {
			continue
		}
		if dir == target {
			dir = filepath.Dir(dir) // the prefix may be a lone file
			if root, err := os.OpenRoot(target); err == nil {
				return root, ".", nil
			}
		}
		if name, err := filepath.Rel(dir, target); err == nil && filepath.IsLocal(name) {
			root, err := os.OpenRoot(dir)
			return root, name, err
		}
	}
	return nil, "", api.Errorf(api.OutsideTable, "a symbolic link leads from here out of the sources that Bergscope was given").
		Try("If its target belongs to the table, add --allow with the target's folder.")
}

func (d disk) open(ctx context.Context, key string, offset, length int64) (*Object, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	file, err := d.openFile(key)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = api.Errorf(api.NotFound, "this is a folder or device, not a file")
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	rest := max(info.Size()-offset, 0)
	if length >= 0 {
		rest = min(rest, length)
	}
	return &Object{ReadCloser: readCloser{io.NewSectionReader(file, offset, rest), file}, Size: info.Size()}, nil
}

func (d disk) entries(ctx context.Context, prefix string, pageSize int) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		dir, err := d.openFile(prefix)
		if err != nil {
			yield(store.Entry{}, err)
			return
		}
		defer dir.Close()
		for {
			page, err := dir.ReadDir(pageSize)
			if errors.Is(err, io.EOF) {
				return
			}
			if err = errors.Join(err, ctx.Err()); err != nil {
				yield(store.Entry{}, err)
				return
			}
			for _, entry := range page {
				isDir := entry.IsDir()
				if entry.Type()&fs.ModeSymlink != 0 {
					info, err := os.Stat(filepath.Join(prefix, entry.Name()))
					isDir = err == nil && info.IsDir()
					if isDir && isAncestor(info, prefix) {
						continue // a loop
					}
				}
				if !yield(store.Entry{Name: entry.Name(), Dir: isDir}, nil) {
					return
				}
			}
		}
	}
}

func isAncestor(target fs.FileInfo, dir string) bool {
	for {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, target) {
			return true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return false
		}
		dir = parent
	}
}

func errDiskCannotSign() *api.Error {
	return api.Errorf(api.Unsupported, "a file on this machine has no URL that others could open").
		Try("Copy the table to a bucket, or write a static site with `bergscope export`.")
}

func (disk) signer(context.Context, string, time.Duration) (signer, error) {
	return signer{}, errDiskCannotSign()
}

// change runs a write from the nearest folder above key that exists.
func (d disk) change(key string, write func(root *os.Root, name string) error) error {
	above := filepath.Dir(key)
	dir, err := filepath.EvalSymlinks(above)
	for errors.Is(err, fs.ErrNotExist) && above != filepath.Dir(above) {
		above = filepath.Dir(above)
		dir, err = filepath.EvalSymlinks(above)
	}
	if err != nil {
		return err
	}
	root, name, err := d.rootOf(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return write(root, filepath.Join(name, key[len(above):]))
}

func (d disk) create(_ context.Context, key string, data []byte) error {
	return d.change(key, func(root *os.Root, name string) error {
		if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		return errors.Join(err, file.Sync(), file.Close())
	})
}

func (d disk) remove(_ context.Context, key string) error { return d.change(key, (*os.Root).Remove) }
