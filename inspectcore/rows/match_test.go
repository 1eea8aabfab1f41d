package rows

import (
	"reflect"
	"testing"

	"github.com/apache/iceberg-go"
)

func TestAStructKnownOnlyFromThePartitionHasItsMembersDefaults(t *testing.T) {
	place := iceberg.NestedField{ID: 1, Name: "place", Type: &iceberg.StructType{FieldList: []iceberg.NestedField{
		{ID: 2, Name: "planet", Type: iceberg.StringType{}, InitialDefault: "Earth"},
		{ID: 3, Name: "region", Type: iceberg.StringType{}},
	}}}
	for region, want := range map[any]any{"eu": []any{"Earth", "eu"}, nil: nil} {
		if b, err := (matcher{identity: map[int]any{3: region}}).lacking(place); err != nil || !reflect.DeepEqual(b.constant, want) {
			t.Errorf("the region %v gives %+v, %v; want %v", region, b, err, want)
		}
	}
}
