package rows

import (
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Shard is one of Count equal shares of a read. The zero value is the whole.
type Shard struct{ Index, Count int }

// ParseShard reads "I/N". Empty text is the whole.
func ParseShard(text string) (Shard, error) {
	if text == "" {
		return Shard{}, nil
	}
	i, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(i))
	count, countErr := strconv.Atoi(strings.TrimSpace(n))
	if indexErr != nil || countErr != nil || index < 0 || index >= count {
		return Shard{}, api.Errorf(api.Invalid, "%q is not a shard", text).Try("Write I/N with I from 0 to N-1, such as 0/4.")
	}
	return Shard{index, count}, nil
}

// holds goes by a hash, since the order in which splits are planned can differ between readers.
func (s Shard) holds(path string, offset int64) bool {
	return s.Count <= 1 || xxhash.Sum64(binary.LittleEndian.AppendUint64([]byte(path), uint64(offset)))%uint64(s.Count) == uint64(s.Index)
}
