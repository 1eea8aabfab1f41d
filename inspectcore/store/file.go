package store

import (
	"context"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// File is one object. The bytes it returns are shared, so callers must not change them.
type File struct {
	// Name is what errors call the file: its path as the table records it.
	Name string
	// Path is where it is read from.
	Path string
	// Missing, if set, replaces the error for a file that is not found.
	Missing *api.Error

	store    *Store
	sizeHint int64
}

// SizeHint returns the recorded size, which may be wrong, or 0 if there is none.
func (f *File) SizeHint() int64 { return f.sizeHint }

// ReadAll returns the whole file.
func (f *File) ReadAll(ctx context.Context) ([]byte, error) {
	t, err := f.store.cache.load(ctx, f.Path, func(t tail) bool { return t.start() == 0 }, func() (tail, error) {
		data, err := f.ReadFresh(ctx)
		return tail{data, int64(len(data))}, err
	})
	return t.data, err
}

// ReadFresh returns the whole file, past the cache: for a file that can
// change, or that is needed only once.
func (f *File) ReadFresh(ctx context.Context) ([]byte, error) {
	chunk, err := f.read(ctx, 0, -1)
	if err == nil && len(chunk.Data) > MaxWholeFile {
		return nil, TooLargeToRead(f.Name)
	}
	return chunk.Data, err
}

// TooLargeToRead is the refusal of a file past [MaxWholeFile]. A driver that
// learns the size first gives it before it reads.
func TooLargeToRead(name string) error {
	return api.Errorf(api.TooLarge, "the file is larger than %s, the most that is read in one piece", api.Size(MaxWholeFile)).
		In(name).Try("Check that the path is right, or compact the table's metadata.")
}

// Tail returns the file's last n bytes, or all of a shorter file, and its true
// size. It takes one request when the size hint is about right.
func (f *File) Tail(ctx context.Context, n int64) (data []byte, size int64, err error) {
	t, err := f.store.cache.load(ctx, f.Path,
		func(t tail) bool { return t.start() == 0 || int64(len(t.data)) >= n },
		func() (tail, error) { return f.fetchTail(ctx, n) })
	return t.data[max(int64(len(t.data))-n, 0):], t.size, err
}

// fetchTail finds the end with plain ranges alone, since a presigned URL
// allows no HEAD, Azure has no suffix ranges, and CORS often hides the size.
func (f *File) fetchTail(ctx context.Context, n int64) (tail, error) {
	const slack = 4 << 10 // asking past the expected end shows that it is the end
	guess := max(f.sizeHint, 0)
	if known, ok := f.store.cache.get(f.Path); ok {
		guess = known.size
	}
	atLeast, atMost := int64(0), int64(-1)
	for range 128 {
		offset := max(guess-n, 0)
		chunk, err := f.read(ctx, offset, n+slack)
		got := int64(len(chunk.Data))
		switch {
		case err != nil:
			return tail{}, err
		case chunk.Whole:
			return tail{chunk.Data, got}, nil
		case chunk.Size >= 0:
			atLeast, atMost = chunk.Size, chunk.Size
		case got == n+slack:
			atLeast = offset + got
		case got > 0 || offset == 0:
			atLeast, atMost = offset+got, offset+got
		default:
			atMost = offset
		}
		if atLeast == atMost && offset+got == atMost && (offset == 0 || got >= n) {
			return tail{chunk.Data, atMost}, nil
		}
		if guess = atLeast + (atMost-atLeast)/2; atMost < 0 {
			guess = 2 * atLeast
		}
	}
	return tail{}, api.Errorf(api.Unavailable, "the store's replies disagree about the file's size").In(f.Name).
		Try("Try again; if the file is still being written, wait for that to end.")
}

// ReadRange returns exactly length bytes from offset.
func (f *File) ReadRange(ctx context.Context, offset, length int64) ([]byte, error) {
	t, cached := f.store.cache.get(f.Path)
	switch {
	case offset < 0 || length < 0 || offset+length < 0 || cached && offset+length > t.size:
		return nil, f.cutShort(offset, length)
	case length > MaxWholeFile:
		return nil, TooLargeToRead(f.Name)
	case length == 0:
		return nil, nil
	case cached && offset >= t.start():
		return t.data[offset-t.start():][:length:length], nil
	}
	chunk, err := f.read(ctx, offset, length)
	if err != nil {
		return nil, err
	}
	data := chunk.Data
	if chunk.Whole {
		f.store.cache.put(f.Path, tail{data, int64(len(data))})
		data = data[min(offset, int64(len(data))):]
	}
	if int64(len(data)) < length {
		return nil, f.cutShort(offset, length)
	}
	return data[:length:length], nil
}

func (f *File) cutShort(offset, length int64) error {
	return api.Damaged(f.Name, "file", api.Errorf(api.Corrupt, "the file is cut short: it has no %d bytes at offset %d", length, offset).
		Try("Restore the file from a copy, or choose a snapshot that does not need it."))
}

func (f *File) read(ctx context.Context, offset, length int64) (Chunk, error) {
	chunk, err := f.store.Read(ctx, f.Path, offset, length)
	failure := api.AsError(err)
	switch {
	case failure == nil || ctx.Err() != nil:
		return chunk, err
	case failure.Code == api.NotFound && f.Missing != nil:
		failure = f.Missing
	}
	failure = failure.In(f.Name)
	if f.Name != f.Path && failure.Detail == "" {
		failure.Detail = "Looked for it at " + f.Path
	}
	return Chunk{}, failure
}
