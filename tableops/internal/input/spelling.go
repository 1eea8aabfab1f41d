package input

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// spelling reads primitives as people and spreadsheets write them, by turning
// them into the one spelling that values.Parse takes.
type spelling struct {
	dateOrder string
	// mark is the decimal mark, where the user or the file has made it plain.
	mark string
	// doubtPoint is set where "1.234" may well be a thousand and more: in a
	// file with semicolons, or one that has used both marks.
	doubtPoint bool
}

func (s spelling) parse(t iceberg.Type, text string) (any, error) {
	if _, ok := t.(iceberg.StringType); ok {
		return text, nil
	}
	text = strings.TrimSpace(text)
	plain, err := text, error(nil)
	switch t.(type) {
	case iceberg.BooleanType:
		plain = plainBoolean(text)
	case iceberg.TimeType:
		plain = plainClock(text)
	default:
		switch {
		case isNumeric(t):
			plain, err = s.plainNumber(t, text)
		case isTimestamp(t) || t.Equals(iceberg.DateType{}):
			plain, err = s.plainDate(text)
		case isGeospatial(t):
			return parseGeometry(text)
		}
	}
	if err != nil {
		return nil, err
	}
	v, err := values.Parse(t, plain)
	if err != nil {
		return nil, api.Errorf(api.BadArgument, "%q is not a valid %s: %w", clip(text), values.TypeName(t), api.AsError(err).Err).
			Try("Correct the value, or leave it empty (null in JSON) for none.")
	}
	return v, nil
}

func plainBoolean(text string) string {
	switch strings.ToLower(text) {
	case "t", "yes", "y", "1":
		return "true"
	case "f", "no", "n", "0":
		return "false"
	}
	return text
}

var (
	// A number with its digits grouped by threes, under each decimal mark.
	withPoint = regexp.MustCompile(`^[+-]?(\d*|[1-9]\d{0,2}([, '’\x{A0}\x{202F}]\d{3})+)(\.\d+)?([eE][+-]?\d+)?$`)
	withComma = regexp.MustCompile(`^[+-]?(\d*|[1-9]\d{0,2}([. '’\x{A0}\x{202F}]\d{3})+)(,\d+)?([eE][+-]?\d+)?$`)
	// What a spreadsheet leaves of a long id: 1.23457E+15.
	roundedID = regexp.MustCompile(`^[+-]?\d(?:\.(\d*))?[eE]\+?(\d\d)$`)
)

// markOf returns the decimal mark under which alone text is a number, if any.
func markOf(text string) string {
	if !strings.ContainsAny(text, ".,") {
		return ""
	}
	switch point, comma := withPoint.MatchString(text), withComma.MatchString(text); {
	case point && !comma:
		return "."
	case comma && !point:
		return ","
	}
	return ""
}

// isPlain reports whether text has nothing but digits, a minus and a point.
func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; (c < '0' || c > '9') && c != '-' && c != '.' {
			return false
		}
	}
	return strings.Count(text, ".") <= 1
}

func (s spelling) plainNumber(t iceberg.Type, text string) (string, error) {
	if isPlain(text) && (s.mark == "." || s.mark == "" && !s.doubtPoint || !strings.Contains(text, ".")) {
		return text, nil
	}
	plain := strings.Replace(text, "−", "-", 1)
	point, comma := withPoint.MatchString(plain), withComma.MatchString(plain)
	mark := cmp.Or(s.mark, markOf(plain))
	if mark == "" && (strings.Contains(plain, ",") || strings.Contains(plain, ".") && s.doubtPoint) && point && comma {
		return "", api.Errorf(api.Ambiguous, "%q is ambiguous: its mark may separate thousands or decimals", text).
			Try("Say which mark the decimals have, with --decimal-mark . or --decimal-mark ,")
	}
	switch {
	case mark == "," && comma:
		plain = strings.Replace(withoutGrouping(plain, '.'), ",", ".", 1)
	case mark != "," && point:
		plain = withoutGrouping(plain, ',')
	case point || comma:
		return "", api.Errorf(api.Ambiguous, "%q does not have the decimal mark of the other numbers, %q", text, mark).
			Try("Write every number with the same mark.")
	}
	if id := roundedID.FindStringSubmatch(plain); id != nil && t.Equals(iceberg.Int64Type{}) {
		if digits, _ := strconv.Atoi(id[2]); digits >= 11 && len(id[1]) < digits {
			return "", api.Errorf(api.Ambiguous, "%q has lost its last digits, as happens to long numbers in a spreadsheet", text).
				Try("Write the number in full, in a column formatted as text.")
		}
	}
	return plain, nil
}

func withoutGrouping(text string, mark rune) string {
	return strings.Map(func(r rune) rune {
		if r == mark || strings.ContainsRune(" '’\u00A0\u202F", r) {
			return -1
		}
		return r
	}, text)
}

const timeOfDay = `(?:(?:,?\s+|T)(\d\d?:.*))?$`

var (
	yearFirst    = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)` + timeOfDay)
	compact      = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)` + timeOfDay)
	yearLast     = regexp.MustCompile(`^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)` + timeOfDay)
	dayAndName   = regexp.MustCompile(`^(?:\pL+, )?(\d\d?)(?:st|nd|rd|th|\.)?[- /](\pL+)\.?,?[- /](\d{4})` + timeOfDay)
	nameAndDay   = regexp.MustCompile(`^(?:\pL+, )?(\pL+)\.?[- ](\d\d?)(?:st|nd|rd|th)?,?[- ](\d{4})` + timeOfDay)
	twelveHourly = regexp.MustCompile(`(?i)^(0?[1-9]|1[0-2])(:[\d:.]+)[\s\x{202F}]*([AP])\.?M\.?(.*)$`)
)

func (s spelling) plainDate(text string) (string, error) {
	if len(text) >= 10 && text[4] == '-' && (len(text) == 10 || text[10] == 'T') {
		return text, nil
	}
	var year, month, day, clock string
	if m := yearFirst.FindStringSubmatch(text); m != nil {
		year, month, day, clock = m[1], m[2], m[3], m[4]
	} else if m := compact.FindStringSubmatch(text); m != nil {
		year, month, day, clock = m[1], m[2], m[3], m[4]
	} else if m := dayAndName.FindStringSubmatch(text); m != nil {
		year, month, day, clock = m[3], monthNumber(m[2]), m[1], m[4]
	} else if m := nameAndDay.FindStringSubmatch(text); m != nil {
		year, month, day, clock = m[3], monthNumber(m[1]), m[2], m[4]
	} else if m := yearLast.FindStringSubmatch(text); m != nil {
		var err error
		if day, month, err = s.dayAndMonth(text, m[1], m[2], m[3], m[4]); err != nil {
			return "", err
		}
		year, clock = m[4], m[5]
	} else {
		return text, nil
	}
	return strings.TrimSpace(fmt.Sprintf("%s-%s-%s %s", year, month, day, plainClock(clock))), nil
}

func (s spelling) dayAndMonth(text, first, separator, second, year string) (day, month string, err error) {
	if len(year) < 4 {
		return "", "", api.Errorf(api.Ambiguous, "%q is ambiguous: its year has two digits", text).Try("Write dates as 2024-01-31.")
	}
	a, _ := strconv.Atoi(first)
	b, _ := strconv.Atoi(second)
	switch {
	case s.dateOrder == "mdy", s.dateOrder == "" && b > 12:
		return second, first, nil
	case s.dateOrder == "dmy", a > 12, a == b, separator == ".": // where dates have dots, the day comes first
		return first, second, nil
	}
	return "", "", api.Errorf(api.Ambiguous, "%q is ambiguous: it may be %d %s or %d %s", text, a, time.Month(b), b, time.Month(a)).
		Try("Pass --date-order dmy or --date-order mdy, or write dates as 2024-01-31.")
}

// monthNumber knows the English names, whole or cut to three letters or more.
func monthNumber(name string) string {
	for month := time.January; month <= time.December && len(name) >= 3; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), strings.ToLower(name)) {
			return strconv.Itoa(int(month))
		}
	}
	return name
}

func plainClock(text string) string {
	text = strings.Replace(text, "GMT", "UTC", 1)
	m := twelveHourly.FindStringSubmatch(text)
	if m == nil {
		return text
	}
	hour, _ := strconv.Atoi(m[1])
	if hour %= 12; strings.EqualFold(m[3], "P") {
		hour += 12
	}
	return strconv.Itoa(hour) + m[2] + m[4]
}
