package parquetout

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/rle"
)

const (
	maxDictionaryBytes = 1 << 20
	// trialValues is how many values show whether a column repeats itself.
	trialValues = 8192
)

// dictionary numbers the strings of one column chunk, for as long as that pays.
type dictionary struct {
	numbers map[string]int32
	plain   []byte  // the strings, in order
	indices []int32 // of the current page
	added   int
	closed  bool // later pages are plain
}

func (d *dictionary) len() int { return len(d.numbers) }

func (d *dictionary) add(text string) {
	number, known := d.numbers[text]
	if !known {
		if d.numbers == nil {
			d.numbers = map[string]int32{}
		}
		number = int32(d.len())
		d.numbers[strings.Clone(text)], d.plain = number, appendPlain(d.plain, text)
	}
	d.indices = append(d.indices, number)
	d.added++
}

// spent reports that the dictionary should close with the current page.
func (d *dictionary) spent() bool {
	return !d.closed && (len(d.plain) >= maxDictionaryBytes || d.added >= trialValues && 10*d.len() > 9*d.added)
}

// endPage appends the current page's indices.
func (d *dictionary) endPage(page []byte) ([]byte, error) {
	width := max(bits.Len(uint(d.len()-1)), 1)
	runs, err := (&rle.Encoding{BitWidth: width}).EncodeInt32(nil, d.indices)
	d.indices, d.closed = d.indices[:0], d.spent()
	return append(append(page, byte(width)), runs...), err
}

func appendPlain(page []byte, text string) []byte {
	return append(binary.LittleEndian.AppendUint32(page, uint32(len(text))), text...)
}
