// Package spool keeps numbered piles of rows in a temporary file.
package spool

import (
	"iter"
	"os"
)

// blockBytes of a pile gather in memory before they are written.
const blockBytes = 32 << 10

// Spool is some piles of rows. Its zero value is empty, and makes a file only once a pile outgrows a block.
type Spool struct {
	file  *os.File
	size  int64
	piles map[int]*pile
}

type pile struct {
	rows    int
	written []extent
	pending []byte
}

type extent struct {
	offset int64
	length int
}

// Add puts a row, whose values are those of package values, on a pile, and returns how many rows that has.
func (s *Spool) Add(number int, row []any) (rows int, err error) {
	p := s.piles[number]
	if p == nil {
		if s.piles == nil {
			s.piles = map[int]*pile{}
		}
		p = &pile{}
		s.piles[number] = p
	}
	p.rows++
	if p.pending = appendList(p.pending, row); len(p.pending) >= blockBytes {
		err = s.flush(p)
	}
	return p.rows, err
}

func (s *Spool) flush(p *pile) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "bergscope-upsert-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // so that a kill leaves no rows behind; Windows refuses until Close
	}
	if _, err := s.file.WriteAt(p.pending, s.size); err != nil {
		return err
	}
	p.written, s.size = append(p.written, extent{s.size, len(p.pending)}), s.size+int64(len(p.pending))
	if p.pending = p.pending[:0]; cap(p.pending) > 2*blockBytes {
		p.pending = nil // it grew for one large row
	}
	return nil
}

// Rows yields a pile's rows in the order they were added.
func (s *Spool) Rows(number int) iter.Seq2[[]any, error] {
	return func(yield func([]any, error) bool) {
		p := s.piles[number]
		if p == nil {
			return
		}
		each := func(block decoder) bool {
			for len(block) > 0 {
				if !yield(block.list(), nil) {
					return false
				}
			}
			return true
		}
		for _, at := range p.written {
			block := make([]byte, at.length)
			if _, err := s.file.ReadAt(block, at.offset); err != nil {
				yield(nil, err)
				return
			}
			if !each(block) {
				return
			}
		}
		each(p.pending)
	}
}

// Drop forgets a pile.
func (s *Spool) Drop(number int) { delete(s.piles, number) }

// Close deletes the file.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is wanted any more
		_ = os.Remove(s.file.Name())
	}
}
