package storage

import (
	"context"
	"iter"
	"strings"

	"gocloud.dev/blob"

	"github.com/bergscope/bergscope/inspectcore/store"
)

// portable is the part of a bucket that gocloud makes the same on S3 and GCS.
type portable struct{ blobs *blob.Bucket }

func (p portable) open(ctx context.Context, key string, offset, length int64) (*Object, error) {
	reader, err := p.blobs.NewRangeReader(ctx, key, offset, length, nil)
	if err != nil {
		return nil, err
	}
	return &Object{ReadCloser: reader, Size: reader.Size()}, nil
}

func (p portable) entries(ctx context.Context, prefix string, pageSize int) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for token := blob.FirstPageToken; len(token) > 0; {
			objects, next, err := p.blobs.ListPage(ctx, token, pageSize, &blob.ListOptions{Prefix: prefix, Delimiter: "/"})
			if err != nil {
				yield(store.Entry{}, err)
				return
			}
			for _, object := range objects {
				if !yield(entryOf(prefix, object.Key, object.IsDir), nil) {
					return
				}
			}
			token = next
		}
	}
}

func entryOf(prefix, key string, dir bool) store.Entry {
	return store.Entry{Name: strings.TrimSuffix(strings.TrimPrefix(key, prefix), "/"), Dir: dir}
}

func (p portable) create(ctx context.Context, key string, data []byte) error {
	return p.blobs.WriteAll(ctx, key, data, &blob.WriterOptions{ContentType: "application/octet-stream", IfNotExist: true})
}

func (p portable) remove(ctx context.Context, key string) error { return p.blobs.Delete(ctx, key) }
