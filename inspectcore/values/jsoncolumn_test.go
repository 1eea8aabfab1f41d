package values_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
)

func TestTimestampsPrintAsPackageTimeDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	ticks := []int64{0, -1, math.MinInt64, math.MaxInt64}
	for range 200 {
		ticks = append(ticks, int64(rng.Uint64())>>rng.IntN(64))
	}
	for _, v := range ticks {
		for typ, want := range map[iceberg.Type]string{
			iceberg.TimestampTzType{}: time.UnixMicro(v).UTC().Format("2006-01-02T15:04:05.000000-07:00"),
			iceberg.TimestampNsType{}: time.Unix(0, v).UTC().Format("2006-01-02T15:04:05.000000000"),
		} {
			if got := values.Text(typ, v); got != want {
				t.Errorf("%d as %s is %s; want %s", v, typ, got, want)
			}
		}
	}
}

func TestJSONObjectsOfSlicedColumns(t *testing.T) {
	types := iceberg.PrimitiveTypes
	fields := []iceberg.NestedField{
		{ID: 1, Name: `a"`, Type: &iceberg.ListType{ElementID: 4, Element: types.Int64}},
		{ID: 2, Name: "m", Type: &iceberg.MapType{KeyID: 5, KeyType: types.Int32, ValueID: 6, ValueType: types.Binary}},
		{ID: 3, Name: "s", Type: &iceberg.StructType{FieldList: []iceberg.NestedField{
			{ID: 7, Name: "t", Type: types.String}, {ID: 8, Name: "u", Type: iceberg.UnknownType{}},
		}}},
	}
	batch := values.Batch(values.ArrowSchema(fields), [][]any{
		{[]any{int64(9)}, []values.Entry{{Key: int32(9), Value: []byte{9}}}, []any{"cut off", nil}},
		{[]any{int64(1), nil}, []values.Entry{{Key: int32(2), Value: []byte{0xff}}, {Key: int32(3)}}, []any{"é\n", nil}},
		{[]any{}, nil, nil},
	}).NewSlice(1, 3)
	object := values.JSONObjects(fields, batch.Columns())
	want := `{"a\"":["1",null],"m":[[2,"ff"],[3,null]],"s":{"t":"é\n","u":null}}{"a\"":[],"m":null,"s":null}`
	if got := string(object(object(nil, 0), 1)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
