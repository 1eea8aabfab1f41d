package hadoop

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/apache/iceberg-go/table"
)

type document = map[string]json.RawMessage

// Keys returns the top-level members of a metadata file.
func Keys(meta table.Metadata) (keys map[string]json.RawMessage, err error) {
	text, err := json.Marshal(meta)
	if err != nil {
		return nil, err
	}
	return keys, json.Unmarshal(text, &keys)
}

// amend returns base's own text with only what next changes replaced, so
// whatever iceberg-go does not model, or would spell differently, survives.
func amend(base version, next table.Metadata) ([]byte, error) {
	var original document
	if err := json.Unmarshal(base.text, &original); err != nil {
		return nil, err
	}
	before, err := Keys(base.meta)
	if err != nil {
		return nil, err
	}
	after, err := Keys(next)
	if err != nil {
		return nil, err
	}
	for key := range before {
		if after[key] == nil {
			delete(original, key)
		}
	}
	for key, value := range after {
		switch {
		case original[key] != nil && bytes.Equal(before[key], value):
		case key == "snapshots":
			if original[key], err = withNewSnapshots(original[key], base.meta, next); err != nil {
				return nil, err
			}
		default:
			original[key] = value
		}
	}
	return json.Marshal(original)
}

// withNewSnapshots adds to a list of snapshots those that next has and base lacks.
func withNewSnapshots(original json.RawMessage, base, next table.Metadata) (json.RawMessage, error) {
	list := []any{}
	if original != nil {
		var kept []json.RawMessage
		if err := json.Unmarshal(original, &kept); err != nil {
			return nil, err
		}
		for _, snapshot := range kept {
			list = append(list, snapshot)
		}
	}
	if len(next.Snapshots()) < len(base.Snapshots()) {
		return nil, errors.New("a commit may not remove snapshots")
	}
	for _, snapshot := range next.Snapshots()[len(base.Snapshots()):] {
		var members document
		text, err := json.Marshal(&snapshot)
		if err == nil {
			err = json.Unmarshal(text, &members)
		}
		if err != nil {
			return nil, err
		}
		if next.Version() == 1 {
			delete(members, "sequence-number")
		}
		list = append(list, members)
	}
	return json.Marshal(list)
}
