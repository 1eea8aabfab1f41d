package layout

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/avro"
	"github.com/bergscope/bergscope/inspectcore/metadata"
)

const (
	// maxRawBytes is as much of a raw record as is shown.
	maxRawBytes = 200 << 10
	// maxIndentedBytes bounds the JSON that is laid out before it is cut.
	maxIndentedBytes = 16 << 20
)

func rawRecord(title string, text []byte) api.RawRecord {
	var indented bytes.Buffer
	if len(text) <= maxIndentedBytes && json.Indent(&indented, text, "", "  ") == nil {
		text = indented.Bytes()
	}
	return api.RawRecord{Title: title, Text: strings.ToValidUTF8(string(text[:min(len(text), maxRawBytes)]), "\uFFFD"), Cut: len(text) > maxRawBytes}
}

// Raw gives the node's record as its file has it, without inheritance, and the
// header of an Avro file.
func (n *Node) Raw(ctx context.Context) ([]api.RawRecord, error) {
	switch {
	case n.entry != nil:
		m := n.entry.Manifest
		_, entry, err := n.avro(ctx, m.Path, m.Length, "manifest", n.place)
		return []api.RawRecord{rawRecord("Its entry in the manifest", entry)}, err
	case n.kind == api.NodeManifest:
		return n.rawManifest(ctx)
	case n.kind == api.NodeManifestList:
		header, all, err := n.avro(ctx, n.path, 0, "manifest list", everyRecord)
		return []api.RawRecord{rawRecord("Its records", all), rawRecord("Its header", header)}, err
	}
	return n.rawMetadata(ctx)
}

func (n *Node) rawManifest(ctx context.Context) (raw []api.RawRecord, err error) {
	if list := n.files.Snapshot.ManifestList; list != "" {
		_, listed, err := n.avro(ctx, list, 0, "manifest list", n.manifest)
		if err != nil {
			return nil, err
		}
		raw = append(raw, rawRecord("Its record in the manifest list", listed))
	}
	header, _, err := n.avro(ctx, n.path, n.size, "manifest", noRecord)
	if err != nil && raw != nil && ctx.Err() == nil { // the record of a broken manifest is worth the most
		return append(raw, api.RawRecord{Title: "Its header cannot be read", Text: err.Error()}), nil
	}
	return append(raw, rawRecord("Its header", header)), err
}

const (
	everyRecord = -1
	noRecord    = -2
)

// avro gives a file's header and one of its records, as JSON.
func (n *Node) avro(ctx context.Context, path string, size int64, what string, wanted int) (header, record []byte, err error) {
	file, err := n.files.table.File(path, size)
	if err != nil {
		return nil, nil, err
	}
	data, err := file.ReadAll(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = api.Damaged(path, what, err) }()
	parsed, err := avro.ReadHeader(data)
	if err != nil {
		return nil, nil, err
	}
	if header, err = headerJSON(parsed); err != nil || wanted == noRecord {
		return header, nil, err
	}
	schema, err := parsed.Schema()
	if err != nil {
		return nil, nil, err
	}
	at := 0
	err = parsed.EachRecord(data, func(d *avro.Decoder) {
		if at == wanted || wanted == everyRecord && len(record) <= maxRawBytes {
			record = append(d.AppendJSON(record, schema, maxRawBytes), ',')
		} else {
			d.Skip(schema)
		}
		at++
	})
	if record = bytes.TrimSuffix(record, []byte(",")); wanted == everyRecord {
		record = slices.Concat([]byte("["), record, []byte("]"))
	}
	return header, record, err
}

func headerJSON(header *avro.Header) ([]byte, error) {
	members := map[string]any{}
	for key, value := range header.Meta {
		if members[key] = string(value); json.Valid(value) && bytes.ContainsAny(value[:1], "{[") {
			members[key] = json.RawMessage(value)
		}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(members)
	return bytes.TrimSpace(text.Bytes()), err
}

// rawMetadata gives a metadata file, or the part of it that records the node.
func (n *Node) rawMetadata(ctx context.Context) (_ []api.RawRecord, err error) {
	t := n.files.table
	file := t.Store.File(t.MetadataFile, 0)
	if n.kind == api.NodeMetadata && n.path != t.MetadataFile {
		if file, err = t.File(n.path, 0); err != nil {
			return nil, err
		}
	}
	data, err := file.ReadAll(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = api.Damaged(file.Path, "metadata file", err) }()
	if data, err = metadata.Inflate(data); err != nil {
		return nil, err
	}
	if data = bytes.TrimPrefix(data, []byte("\ufeff")); n.kind == api.NodeMetadata {
		return []api.RawRecord{rawRecord("The file", data)}, nil
	}
	key, at := "snapshots", slices.Index(t.Meta.Snapshots, n.files.Snapshot)
	switch n.kind {
	case api.NodeStatistics:
		key, at = "statistics", slices.Index(t.Meta.Statistics, n.statistics.StatisticsFile)
	case api.NodePartitionStatistics:
		key, at = "partition-statistics", slices.Index(t.Meta.PartitionStatistics, n.statistics.StatisticsFile)
	}
	list := metadata.RawList(data, key)
	if at < 0 || at >= len(list) {
		return nil, errors.New("it has changed since the table was opened")
	}
	return []api.RawRecord{rawRecord("Its record in the metadata file", []byte(list[at]))}, nil
}
