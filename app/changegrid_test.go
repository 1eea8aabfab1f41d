package app

import "testing"

func TestLongValuesAreCutToWhereTheyDiffer(t *testing.T) {
	for _, tc := range [][4]string{
		{"placed", "shipped", "placed", "shipped"},
		{"2026-03-15T04:04:57.000000+00:00", "2026-03-15T05:04:57.000000+00:00", "2026-03-15T04:04:57.000000+00:00", "2026-03-15T05:04:57.000000+00:00"},
		{`{"city":"Zürich","country":"CH","carrier":null}`, `{"city":"Zürich","country":"CH","carrier":"DHL"}`, `…","carrier":null}`, `…","carrier":"DHL"}`},
		{"NULL", "abcdefghijklmnopqrstuvwxyz0123456789", "NULL", "abcdefghijklmnopqrstuvwxyz01234…"},
	} {
		if was, now := aroundDifference(tc[0], tc[1]); was != tc[2] || now != tc[3] {
			t.Errorf("%s → %s is shown as %s → %s; want %s → %s", tc[0], tc[1], was, now, tc[2], tc[3])
		}
	}
}
