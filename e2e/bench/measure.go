package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// repeatFor is how long a benchmark may have taken and still be run again.
const repeatFor = 15 * time.Second

type result struct {
	benchmark
	ours, theirs sample
	tenfold      sample // zero if it was not measured
	err          error
}

func (s *session) measure(b benchmark) result {
	r := result{benchmark: b}
	if r.err = s.prepare(b, 1); r.err == nil {
		r.ours, r.theirs, r.err = s.compare(b)
	}
	if r.err != nil || !b.Tenfold || !s.tenfold {
		return r
	}
	if r.err = s.prepare(b, 10); r.err == nil {
		r.tenfold, r.err = s.once(10, b.Ours)
	}
	if r.err != nil {
		r.err = fmt.Errorf("at ten times the scale: %w", r.err)
	}
	return r
}

func (s *session) prepare(b benchmark, times int) error {
	_, err := s.once(times, func(r *run) sample { r.makeTables(b.Tables); return sample{} })
	return err
}

// compare alternates the two sides, so that a busy spell hits both.
func (s *session) compare(b benchmark) (ours, theirs sample, err error) {
	var ourRuns, theirRuns []sample
	for start := time.Now(); len(ourRuns) == 0 || len(ourRuns) < s.runs && time.Since(start) < repeatFor; {
		if ours, err = s.once(1, b.Ours); err == nil && b.Theirs != nil {
			theirs, err = s.once(1, b.Theirs)
		}
		if err == nil && b.Theirs != nil && (ours.Answer != theirs.Answer || ours.Answer == "") {
			err = fmt.Errorf("the answer is %.200q, and %s's is %.200q", ours.Answer, b.Peer, theirs.Answer)
		}
		if err != nil {
			return ours, theirs, err
		}
		ourRuns, theirRuns = append(ourRuns, ours), append(theirRuns, theirs)
	}
	return typical(ourRuns), typical(theirRuns), nil
}

// typical has the median time and the highest peak of memory.
func typical(samples []sample) sample {
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.Seconds, b.Seconds) })
	median := samples[len(samples)/2]
	median.Seconds = (median.Seconds + samples[(len(samples)-1)/2].Seconds) / 2
	for _, s := range samples {
		median.MB = max(median.MB, s.MB)
	}
	return median
}
