package avro

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/bergscope/bergscope/inspectcore/api"
)

const (
	magic    = "Obj\x01"
	syncSize = 16
	// maxHeaderSize holds the schema of some hundred thousand columns.
	maxHeaderSize = 16 << 20
)

// Header is the start of a container file.
type Header struct {
	Meta map[string][]byte
	Size int // in bytes; the first block starts here
	sync []byte
}

// Block is a run of records, as stored.
type Block struct {
	Records int64
	Data    []byte // compressed; see Decompressor
}

// ReadHeader parses the header at the start of data. If data stops inside it,
// the error is ErrTruncated.
func ReadHeader(data []byte) (*Header, error) {
	switch {
	case len(data) == 0:
		return nil, errors.New("it is empty")
	case !bytes.HasPrefix([]byte(magic), data[:min(len(data), len(magic))]):
		return nil, fmt.Errorf("it starts with %q, not with Avro's signature", data[:min(len(data), 16)])
	}
	d, h := NewDecoder(data[:min(len(data), maxHeaderSize)]), &Header{Meta: map[string][]byte{}}
	d.Fixed(len(magic))
	for n := d.Items(); n > 0; n = d.Items() {
		for ; n > 0 && d.err == nil; n-- {
			key := string(d.Bytes())
			h.Meta[key] = d.Bytes()
		}
	}
	h.sync, h.Size = d.Fixed(syncSize), d.pos
	switch {
	case errors.Is(d.err, ErrTruncated) && len(data) > maxHeaderSize:
		return nil, api.Errorf(api.TooLarge, "its Avro header is larger than the limit of %s", api.Size(maxHeaderSize)).
			Try("If the file is not damaged, read it with a query engine.")
	case d.err != nil:
		return nil, d.err
	}
	return h, nil
}

// CanEnd reports whether a file that ends in tail ends where a block does.
func (h *Header) CanEnd(tail []byte) bool { return bytes.HasSuffix(tail, h.sync) }

// SchemaText is the JSON of the records' schema.
func (h *Header) SchemaText() []byte { return h.Meta["avro.schema"] }

// Schema parses the records' schema.
func (h *Header) Schema() (*Schema, error) { return ParseSchema(h.SchemaText()) }

// Codec names the compression of the blocks.
func (h *Header) Codec() string {
	if codec := h.Meta["avro.codec"]; len(codec) > 0 {
		return string(codec)
	}
	return "null"
}

// NextBlock parses the block at the start of data, and returns its size in the
// file. If data stops inside it, the error is ErrTruncated.
func (h *Header) NextBlock(data []byte) (block Block, size int, err error) {
	d := Decoder{buf: data}
	block = Block{Records: d.Long(), Data: d.Bytes()}
	switch marker := d.Fixed(syncSize); {
	case errors.Is(d.err, ErrTruncated) && len(data) > maxBlockSize:
		return Block{}, 0, blockTooLarge()
	case d.err != nil:
		return Block{}, 0, d.err
	case block.Records < 0 || !bytes.Equal(marker, h.sync):
		return Block{}, 0, errors.New("a block does not end with the file's sync marker")
	}
	return block, d.pos, nil
}

// Blocks yields the blocks of the whole file whose header this is.
func (h *Header) Blocks(file []byte) iter.Seq2[Block, error] {
	return func(yield func(Block, error) bool) {
		for rest := file[h.Size:]; len(rest) > 0; {
			block, size, err := h.NextBlock(rest)
			if !yield(block, err) || err != nil {
				return
			}
			rest = rest[size:]
		}
	}
}

// Each calls read once for each of the records in data, a decompressed block,
// and checks that they fill it exactly.
func (d *Decoder) Each(data []byte, records int64, read func(*Decoder)) error {
	d.Reset(data)
	return d.each(records, read)
}

func (d *Decoder) each(records int64, read func(*Decoder)) error {
	if records > int64(len(d.buf))+emptyItems {
		return fmt.Errorf("a block of %d bytes claims %d records", len(d.buf), records)
	}
	for ; records > 0 && d.err == nil; records-- {
		read(d)
	}
	if d.err == nil && d.Remaining() > 0 {
		return errors.New("a block holds more than its records")
	}
	return d.err
}

// Limits on a file that is read whole, such as a manifest. Writers aim for 8 MB,
// which is some tens of thousands of records, and compress it 5 to 50 times.
// All but the first are an allowance, and so many more for each byte of the file.
const (
	maxRecords = 2_000_000

	freeBytes, bytesPerByte     = 64 << 20, 200
	freeRecords, recordsPerByte = 200_000, 1
	freeItems, itemsPerByte     = 4_000_000, 100
)

var decompressors = sync.Pool{New: func() any { return new(Decompressor) }}

// EachRecord calls read for every record of the whole file whose header this
// is. Bytes from the decoder last only until read returns.
func (h *Header) EachRecord(file []byte, read func(*Decoder)) error {
	if err := h.checkCount(file); err != nil {
		return err
	}
	z := decompressors.Get().(*Decompressor)
	defer decompressors.Put(z)
	var d Decoder
	codec, allowed, items := h.Codec(), freeBytes+bytesPerByte*len(file), freeItems+itemsPerByte*len(file)
	for block, err := range h.Blocks(file) {
		if err != nil {
			return err
		}
		data, err := z.Decompress(codec, block.Data)
		if err != nil {
			return err
		}
		if allowed -= len(data); allowed < 0 {
			return tooLarge("it inflates to more than %d times its size", bytesPerByte)
		}
		d.Reset(data)
		d.maxItems = min(d.maxItems, items)
		if err := d.each(block.Records, read); err != nil {
			return err
		}
		items -= d.items
	}
	return nil
}

// checkCount also checks that the file is made of whole blocks.
func (h *Header) checkCount(file []byte) error {
	limit := int64(min(maxRecords, freeRecords+recordsPerByte*len(file)))
	allowed := limit
	for block, err := range h.Blocks(file) {
		if err != nil {
			return err
		}
		if allowed -= block.Records; allowed < 0 {
			return tooLarge("it claims more than %s records, the limit for its size", api.Count(limit))
		}
	}
	return nil
}

func tooLarge(format string, args ...any) error {
	return api.Errorf(api.TooLarge, format, args...).Try("If the file is not damaged, rewrite the table's manifests into smaller ones.")
}
