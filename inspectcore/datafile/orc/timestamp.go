package orc

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"strings"
	"time"
	_ "time/tzdata" // browsers and Windows have no zone database

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// timestamps decodes seconds since 2015 began in the writer's zone, and
// nanoseconds. A timestamp without a zone is what the writer's clock showed.
func (s *stripe) timestamps(n *node, unit arrow.TimeUnit) (decoder, error) {
	zone := time.UTC
	if n.kind == kindTimestamp {
		var err error
		if zone, err = loadZone(s.timezone); err != nil {
			return nil, err
		}
	}
	epoch := time.Date(2015, time.January, 1, 0, 0, 0, 0, zone).Unix()
	offsetAt := zoneOffsets(zone, s.writer == writerJava)
	// Before 1970, writers round the seconds towards zero when there is a
	// fraction. Apache's look only at the milliseconds; Presto and Trino, at all of
	// it, except in an instant, which Trino's own reader then takes a second early.
	roundedFrom := int64(time.Millisecond)
	if (s.writer == writerPresto || s.writer == writerTrino) && n.kind == kindTimestamp {
		roundedFrom = 1
	}
	allSeconds, allNanos := s.integers(n, streamData, true), s.integers(n, streamSecondary, false)
	return leaf(func(at slots) []*memory.Buffer {
		seconds, fractions := allSeconds.read(at.count), allNanos.read(at.count)
		if s.err != nil {
			return nil
		}
		for i := range seconds {
			second, nanos := seconds[i]+epoch, decodeNanos(fractions[i])
			if second < 0 && nanos >= roundedFrom {
				second--
			}
			if nanos < 0 { // Arrow's and cuDF's writers have stored it so
				second, nanos = second-1, nanos+int64(time.Second)
			}
			var ok bool
			if seconds[i], ok = inUnit(second+offsetAt(second), nanos, unit); !ok {
				s.fail(fmt.Errorf("its column %q holds a timestamp that 64 bits of %s cannot", n.name, unit))
			}
		}
		return buffersOf(spread(at, seconds, func(v int64) int64 { return v }))
	}), nil
}

// decodeNanos restores the trailing zeros that the low three bits count.
func decodeNanos(stored int64) int64 {
	return stored >> 3 * [...]int64{1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}[stored&7]
}

func inUnit(second, nanos int64, unit arrow.TimeUnit) (int64, bool) {
	perSecond, fraction := int64(time.Second/unit.Multiplier()), nanos/int64(unit.Multiplier())
	whole := second
	if second < 0 { // the earliest values overflow before their fraction is added
		whole, fraction = second+1, fraction-perSecond
	}
	high, low := bits.Mul64(uint64(max(whole, -whole)), uint64(perSecond))
	value := whole*perSecond + fraction
	return value, nanos >= 0 && nanos < int64(time.Second) && high == 0 && low <= math.MaxInt64 && (value < 0) == (second < 0)
}

// zoneOffsets returns the zone's offset in seconds at a given Unix time.
func zoneOffsets(zone *time.Location, java bool) func(second int64) int64 {
	if zone == time.UTC {
		return func(int64) int64 { return 0 }
	}
	offsetAt := func(t time.Time) int64 {
		_, offset := t.In(zone).Zone()
		return int64(offset)
	}
	// java.util.TimeZone knows nothing before 1900, and uses today's standard offset there.
	javaStart := time.Date(1900, time.January, 1, 0, 0, 0, 0, time.UTC).Unix()
	winter := time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)
	standard := min(offsetAt(winter), offsetAt(winter.AddDate(0, 6, 0)))
	return func(second int64) int64 {
		if java && second < javaStart {
			return standard
		}
		return offsetAt(time.Unix(second, 0))
	}
}

// loadZone resolves a Java time zone id.
func loadZone(id string) (*time.Location, error) {
	switch id {
	case "", "UTC", "GMT", "Z", "Etc/UTC", "Etc/GMT":
		return time.UTC, nil
	}
	if fixed, err := time.Parse("-07:00", strings.TrimPrefix(strings.TrimPrefix(id, "GMT"), "UTC")); err == nil {
		_, offset := fixed.Zone()
		return time.FixedZone(id, offset), nil
	}
	zone, err := time.LoadLocation(cmp.Or(javaShortZones()[id], id))
	if err != nil || id == "Local" {
		return nil, api.Errorf(api.Unsupported, "its timestamps were written in the unknown time zone %q", id).
			Try("Select other columns, or rewrite the file with a query engine.")
	}
	return zone, nil
}

// javaShortZones are the ids that Java has and the zone database lacks.
func javaShortZones() map[string]string {
	return map[string]string{
		"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires",
		"ART": "Africa/Cairo", "AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka",
		"CAT": "Africa/Harare", "CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai",
		"EAT": "Africa/Addis_Ababa", "ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis", //nolint:misspell // a zone's name
		"IST": "Asia/Kolkata", "JST": "Asia/Tokyo", "MIT": "Pacific/Apia", "NET": "Asia/Yerevan",
		"NST": "Pacific/Auckland", "PLT": "Asia/Karachi", "PNT": "America/Phoenix", "PRT": "America/Puerto_Rico",
		"PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal", "VST": "Asia/Ho_Chi_Minh",
	}
}
