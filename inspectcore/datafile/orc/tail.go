package orc

import (
	"context"
	"errors"
	"fmt"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Field numbers of the PostScript, Footer and StripeInformation messages.
const (
	scriptFooterLength   = 1
	scriptCompression    = 2
	scriptBlockSize      = 3
	scriptVersion        = 4
	scriptMetadataLength = 5
	scriptWriterVersion  = 6
	scriptMagic          = 8000

	footerStripes    = 3
	footerTypes      = 4
	footerRows       = 6
	footerWriter     = 9
	footerEncryption = 10
	footerSoftware   = 12

	stripeOffset       = 1
	stripeIndexLength  = 2
	stripeDataLength   = 3
	stripeFooterLength = 4
	stripeRows         = 5
)

// The implementations whose habits differ.
const (
	writerJava   = 0
	writerPresto = 2
	writerTrino  = 4
)

const (
	magic     = "ORC"
	firstTail = 64 << 10
)

// tail is what the end of a file says about the rest.
type tail struct {
	codec                 codec
	root                  *node
	stripes               []stripeInfo
	writer, writerVersion uint64
	software              string // its version
	statistics            store.Range
	size                  int64 // of the file
}

type stripeInfo struct {
	offset, indexLength, dataLength, footerLength int64
	firstRow, rows                                int64
}

func readTail(ctx context.Context, file *store.File) (*tail, error) {
	end, size, err := file.Tail(ctx, firstTail)
	if err != nil {
		return nil, err
	}
	if len(end) == 0 {
		return nil, errors.New("it is empty")
	}
	t := &tail{size: size}
	script, scriptLength, err := postScript(ctx, file, end)
	if err != nil {
		return nil, err
	}
	if version := script.uints(scriptVersion); len(version) > 0 && version[0] > 0 {
		return nil, api.Errorf(api.Unsupported, "it is in ORC format version %v, and only 0.11 and 0.12 are released", version).
			Try("Rewrite the file with a released ORC writer.")
	}
	if t.codec, err = newCodec(script.uint(scriptCompression), script.size(scriptBlockSize)); err != nil {
		return nil, err
	}
	t.writerVersion = script.uint(scriptWriterVersion)
	footerRange := store.Range{Length: script.size(scriptFooterLength)}
	footerRange.Offset = size - scriptLength - footerRange.Length
	t.statistics.Length = script.size(scriptMetadataLength)
	t.statistics.Offset = footerRange.Offset - t.statistics.Length
	if t.statistics.Offset < int64(len(magic)) {
		return nil, errors.New("its footer is longer than the file")
	}
	footer, err := t.readMessage(ctx, file, footerRange)
	if err != nil {
		return nil, err
	}
	if len(footer.bytes(footerEncryption)) > 0 {
		return nil, api.Errorf(api.Unsupported, "it uses ORC column encryption").
			Try("Read it with an engine that holds its keys.")
	}
	t.writer, t.software = footer.uint(footerWriter), string(footer.bytes(footerSoftware))
	if t.root, err = parseTypes(footer.repeated(footerTypes)); err != nil {
		return nil, err
	}
	return t, t.parseStripes(footer)
}

// postScript returns the file's last message, and its length with the byte that gives it.
func postScript(ctx context.Context, file *store.File, end []byte) (message, int64, error) {
	errNone := errors.New("it does not end as ORC does, so it is cut short or of another format")
	last := len(end) - 1
	length := int(end[last])
	if length == 0 || length > last {
		return nil, 0, errNone
	}
	script, err := parseMessage(end[last-length : last])
	if err != nil || !script.has(scriptFooterLength) {
		return nil, 0, errNone
	}
	found := script.bytes(scriptMagic)
	if found == nil { // Hive 0.11 put the magic only at the start
		if found, err = file.ReadRange(ctx, 0, int64(len(magic))); err != nil {
			return nil, 0, err
		}
	}
	if string(found) != magic {
		return nil, 0, errNone
	}
	return script, int64(length) + 1, nil
}

func (t *tail) parseStripes(footer message) error {
	var rows, previousEnd int64
	for i, encoded := range footer.repeated(footerStripes) {
		m, err := parseMessage(encoded)
		if err != nil {
			return err
		}
		s := stripeInfo{
			offset: m.size(stripeOffset), indexLength: m.size(stripeIndexLength), dataLength: m.size(stripeDataLength),
			footerLength: m.size(stripeFooterLength), firstRow: rows, rows: m.size(stripeRows),
		}
		end := s.offset + s.indexLength + s.dataLength + s.footerLength
		if s.offset < previousEnd || end > t.statistics.Offset {
			return fmt.Errorf("stripe %d overlaps another part of the file", i)
		}
		if s.rows > 1<<32 {
			return fmt.Errorf("stripe %d claims %d rows", i, s.rows)
		}
		rows, previousEnd = rows+s.rows, end
		t.stripes = append(t.stripes, s)
	}
	if footer.has(footerRows) && footer.size(footerRows) != rows {
		return fmt.Errorf("its footer counts %d rows and its stripes %d", footer.size(footerRows), rows)
	}
	return nil
}

// readMessage fetches, decompresses and parses one of the file's footers.
func (t *tail) readMessage(ctx context.Context, file *store.File, at store.Range) (message, error) {
	if at.Length > maxFooterBytes {
		return nil, errFooterTooLarge()
	}
	stored, err := file.ReadRange(ctx, at.Offset, at.Length)
	if err != nil {
		return nil, err
	}
	plain, err := t.codec.decompressAll(stored)
	if err != nil {
		return nil, err
	}
	return parseMessage(plain)
}

func errFooterTooLarge() error {
	return tooLarge("an ORC footer is larger than the limit of %d MiB", maxFooterBytes>>20)
}
