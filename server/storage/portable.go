package storage

import (
	"context"
	"iter"
	"strings"

	gcs "cloud.google.com/go/storage"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"

	"github.com/bergscope/bergscope/inspectcore/store"
)

// portable is the part of a bucket that gocloud makes the same on S3 and GCS.
type portable struct {
	blobs *blob.Bucket
	gcs   *gcs.BucketHandle // nil on S3
}

// literal undoes gocloud's rewriting of keys, by which a partition folder such
// as "note=wait.../" that another program wrote could not be found.
func (p portable) literal(key string) func(as func(any) bool) error {
	return func(as func(any) bool) error {
		var (
			get    *s3.GetObjectInput
			list   *s3.ListObjectsV2Input
			object **gcs.ObjectHandle
			query  *gcs.Query
		)
		switch {
		case as(&get):
			get.Key = &key
		case as(&list):
			list.Prefix = &key
		case as(&object):
			*object = p.gcs.Object(key)
		case as(&query):
			query.Prefix = key
		}
		return nil
	}
}

func (p portable) open(ctx context.Context, key string, offset, length int64) (*Object, error) {
	reader, err := p.blobs.NewRangeReader(ctx, key, offset, length, &blob.ReaderOptions{BeforeRead: p.literal(key)})
	if err != nil {
		return nil, err
	}
	object := &Object{ReadCloser: reader, Size: reader.Size()}
	var fromS3 s3.GetObjectOutput
	var fromGCS *gcs.Reader
	switch {
	case reader.As(&fromS3):
		object.whole = fromS3.ContentRange == nil
	case reader.As(&fromGCS):
		// GCS ignores the range of an object that is stored with Content-Encoding: gzip.
		object.whole = fromGCS.Attrs.Decompressed
	}
	return object, nil
}

func (p portable) entries(ctx context.Context, prefix string, pageSize int) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for token := blob.FirstPageToken; len(token) > 0; {
			objects, next, err := p.blobs.ListPage(ctx, token, pageSize, &blob.ListOptions{Prefix: prefix, Delimiter: "/", BeforeList: p.literal(prefix)})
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
