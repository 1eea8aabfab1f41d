package api

import (
	"testing"
	"time"
)

func TestDisplayFormats(t *testing.T) {
	now := time.UnixMilli(1773480413000)
	for _, tc := range [][2]string{
		{Count(1204331), "1,204,331"}, {Count(-100), "-100"}, {Count(-1000), "-1,000"}, {Plural(1, "file"), "1 file"},
		{Size(1023), "1023 B"}, {Size(13002342), "12.4 MiB"}, {Size(1<<20 - 1), "1.0 MiB"}, {Size(1<<63 - 1), "8.0 EiB"},
		{Time(now.UnixMilli()), "2026-03-14 09:26:53 UTC"},
		{Age(now.Add(-73*time.Hour).UnixMilli(), now), "3 days ago"}, {Age(now.Add(time.Hour).UnixMilli(), now), "in 1 hour"},
		{ShortPath("data/é=1/00000-file.parquet", 16), "data/…le.parquet"},
		{Printable("a\x1b[2J\n\u009b\u202eé\xff"), `a\x1b[2J\n\u009b\u202eé` + "\ufffd"},
	} {
		if tc[0] != tc[1] {
			t.Errorf("got %q; want %q", tc[0], tc[1])
		}
	}
}
