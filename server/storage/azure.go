package storage

import (
	"context"
	"iter"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/service"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// azureContainer uses the SDK directly: gocloud's driver rewrites "%" in keys,
// so it cannot find a partition folder that another program wrote.
type azureContainer struct {
	name      string
	account   *service.Client
	blobs     *container.Client
	delegated bool // signed in to Entra ID, with no account key

	mu             sync.Mutex
	delegation     *service.UserDelegationCredential
	delegationEnds time.Time
}

func (c *azureContainer) open(ctx context.Context, key string, offset, length int64) (*Object, error) {
	reply, err := c.blobs.NewBlobClient(key).DownloadStream(ctx, &blob.DownloadStreamOptions{
		Range: blob.HTTPRange{Offset: offset, Count: max(length, 0)},
	})
	if err != nil {
		return nil, err
	}
	object := &Object{ReadCloser: reply.Body, Size: -1, whole: reply.ContentRange == nil}
	if reply.ContentRange != nil {
		_, total, _ := strings.Cut(*reply.ContentRange, "/")
		if size, err := strconv.ParseInt(total, 10, 64); err == nil {
			object.Size = size
		}
	} else if reply.ContentLength != nil {
		object.Size = *reply.ContentLength
	}
	return object, nil
}

func (c *azureContainer) entries(ctx context.Context, prefix string, pageSize int) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		pages := c.blobs.NewListBlobsHierarchyPager("/", &container.ListBlobsHierarchyOptions{Prefix: &prefix, MaxResults: new(int32(pageSize))})
		for pages.More() {
			page, err := pages.NextPage(ctx)
			if err != nil {
				yield(store.Entry{}, err)
				return
			}
			if page.Segment == nil {
				continue
			}
			for _, dir := range page.Segment.BlobPrefixes {
				if dir.Name != nil && !yield(entryOf(prefix, *dir.Name, true), nil) {
					return
				}
			}
			for _, file := range page.Segment.BlobItems {
				if file.Name != nil && !yield(entryOf(prefix, *file.Name, false), nil) {
					return
				}
			}
		}
	}
}

func (c *azureContainer) create(ctx context.Context, key string, data []byte) error {
	_, err := c.blobs.NewBlockBlobClient(key).UploadBuffer(ctx, data, &blockblob.UploadBufferOptions{
		AccessConditions: &blob.AccessConditions{
			ModifiedAccessConditions: &blob.ModifiedAccessConditions{IfNoneMatch: new(azcore.ETagAny)},
		},
	})
	return err
}

func (c *azureContainer) remove(ctx context.Context, key string) error {
	_, err := c.blobs.NewBlobClient(key).Delete(ctx, nil)
	return err
}

// signer leaves out the start time, which clock skew could put in the future.
func (c *azureContainer) signer(ctx context.Context, _ string, ttl time.Duration) (signer, error) {
	read := sas.BlobPermissions{Read: true}
	if !c.delegated {
		expires := time.Now().Add(ttl).Truncate(time.Second).UTC()
		return signer{expires: expires, sign: func(key string) (string, error) {
			signed, err := c.blobs.NewBlobClient(key).GetSASURL(read, expires, nil)
			if err != nil {
				// A SAS token is never passed on: it opens more than one file.
				return "", api.Errorf(api.Unsupported, "a SAS token cannot sign URLs for single files").
					Try("Use the account's key, or sign in with `az login`.")
			}
			return signed, nil
		}}, nil
	}
	expires := time.Now().Add(min(ttl, longestDelegation)).Truncate(time.Second).UTC()
	delegation, err := c.delegate(ctx, expires)
	if err != nil {
		return signer{}, err
	}
	return signer{expires: expires, sign: func(key string) (string, error) {
		query, err := sas.BlobSignatureValues{
			Protocol: sas.ProtocolHTTPS, ExpiryTime: expires, Permissions: read.String(), ContainerName: c.name, BlobName: key,
		}.SignWithUserDelegation(delegation)
		return c.blobs.NewBlobClient(key).URL() + "?" + query.Encode(), err
	}}, nil
}

const (
	azureClockSkew    = 15 * time.Minute
	longestDelegation = LongestSignature - 2*azureClockSkew
)

// delegate returns a user delegation key that lasts at least until the given time.
func (c *azureContainer) delegate(ctx context.Context, until time.Time) (*service.UserDelegationCredential, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.delegationEnds.Before(until) {
		return c.delegation, nil
	}
	now := time.Now().UTC()
	ends := earlier(until.Add(time.Hour), now.Add(longestDelegation))
	key, err := c.account.GetUserDelegationCredential(ctx, service.KeyInfo{
		Start:  new(now.Add(-azureClockSkew).Format(sas.TimeFormat)),
		Expiry: new(ends.Format(sas.TimeFormat)),
	}, nil)
	if replyOf(err).denied() {
		return nil, api.Errorf(api.Unsupported, "this Azure identity may not sign URLs").
			Try("Give it the Storage Blob Delegator role on the storage account.")
	} else if err != nil {
		return nil, err
	}
	c.delegation, c.delegationEnds = key, ends
	return key, nil
}
