package api

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// NotRecorded stands for a statistic that the table does not have.
const NotRecorded = "—"

// Count groups a number's digits: 1,204,331.
func Count[T int | int32 | int64](n T) string {
	digits, sign := strconv.FormatInt(int64(n), 10), 0
	if n < 0 {
		sign = 1
	}
	for i := len(digits) - 3; i > sign; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Plural counts things: "1 file", "1,200 files".
func Plural[T int | int32 | int64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Size gives bytes in binary units with one decimal: 12.4 MiB.
func Size(bytes int64) string {
	if bytes < 1024 {
		return strconv.FormatInt(bytes, 10) + " B"
	}
	size, unit := float64(bytes)/1024, 0
	for ; size >= 1023.95; unit++ {
		size /= 1024
	}
	return fmt.Sprintf("%.1f %ciB", size, "KMGTPE"[unit])
}

// Time gives epoch milliseconds as 2026-03-14 09:26:53 UTC.
func Time(ms int64) string { return TimeIn(ms, time.UTC) }

// TimeIn is [Time] in another zone.
func TimeIn(ms int64, zone *time.Location) string {
	return time.UnixMilli(ms).In(zone).Format("2006-01-02 15:04:05 MST")
}

// Age tells roughly how long before now the time was: "3 days ago", "in 2 hours".
func Age(ms int64, now time.Time) string {
	seconds, layout := now.Unix()-ms/1000, "%s ago"
	if seconds < 0 {
		seconds, layout = -seconds, "in %s"
	}
	for _, unit := range []struct {
		name           string
		seconds, least int64
	}{{"year", 365 * 86_400, 2}, {"month", 30 * 86_400, 2}, {"day", 86_400, 2}, {"hour", 3600, 1}, {"minute", 60, 1}} {
		if n := seconds / unit.seconds; n >= unit.least {
			return fmt.Sprintf(layout, Plural(n, unit.name))
		}
	}
	return "just now"
}

// ShortIDLength is how many digits of an id a list shows, unless that is ambiguous.
const ShortIDLength = 8

// ShortID returns the first digits of a 64-bit id.
func ShortID(id string) string { return id[:min(len(id), ShortIDLength)] }

// ID returns a 64-bit id as it crosses into JSON.
func ID(id int64) string { return strconv.FormatInt(id, 10) }

// ShortPath cuts the middle out of a path of more than width characters.
func ShortPath(path string, width int) string {
	runes := []rune(path)
	if len(runes) <= width || width < 3 {
		return path
	}
	head := (width - 1) / 3
	return string(runes[:head]) + "…" + string(runes[len(runes)-(width-1-head):])
}

// Printable spells out the characters of untrusted text that could move a
// terminal's cursor or reorder a line, such as "\x1b" and "\u202e".
func Printable(text string) string {
	unsafe := func(r rune) bool {
		if r >= ' ' && r <= '~' { // nearly all, and the tables are slow
			return false
		}
		return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unsafe(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
