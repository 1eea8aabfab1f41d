package demo

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/tableops/internal/stage"
)

const (
	placed   = "placed"
	shipped  = "shipped"
	canceled = "canceled"
)

type place struct{ city, country, region, carrier string }

// order is one row, and where its live copy lies.
type order struct {
	id                int64
	customer, product string
	quantity          int
	cents             int64 // negative for none
	status            string
	orderedAt         time.Time
	place             place
	coupon            string
	discountCents     int64
	// known is the table's highest field id when the order came in: it has no
	// value for a column that was added later.
	known int

	file      string
	position  int64
	partition stage.Partition
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func newOrder(random *rand.Rand, id int64, at time.Time, known int) order {
	type product struct {
		name  string
		cents int64
	}
	item := pick(random,
		product{"Trail backpack", 8990}, product{"Headlamp", 3495}, product{"Wool socks", 1450}, product{"Steel bottle", 2400},
		product{"Rain shell", 12900}, product{"Camp stove", 5975}, product{"Trekking poles", 7450}, product{"Dry bag", 1890},
		product{"Fleece jacket", 6900}, product{"Compass", 2250}, product{"Sleeping mat", 9500}, product{"Enamel mug", 1195})
	o := order{
		id: id, customer: fmt.Sprintf("C-%d", 1000+random.IntN(400)), product: item.name,
		quantity: pick(random, 1, 1, 1, 1, 1, 2, 2, 3), status: placed, orderedAt: at, known: known,
		place: pick(random,
			place{"Berlin", "DE", "EMEA", "DHL"}, place{"Munich", "DE", "EMEA", "DHL"}, place{"Lyon", "FR", "EMEA", "DPD"},
			place{"Bergen", "NO", "EMEA", "Posten"}, place{"Zürich", "CH", "EMEA", "DPD"}, place{"Denver", "US", "AMER", "UPS"},
			place{"Seattle", "US", "AMER", "FedEx"}, place{"Montréal", "CA", "AMER", "UPS"}, place{"Sapporo", "JP", "APAC", "Yamato"},
			place{"Hobart", "AU", "APAC", "DHL"}),
	}
	o.cents = item.cents * int64(o.quantity)
	if random.IntN(5) == 0 {
		o.coupon, o.discountCents = pick(random, "SPRING10", "WELCOME10"), o.cents/10
		o.cents -= o.discountCents
	}
	if random.IntN(25) == 0 {
		o.status = canceled
	}
	return o
}

func euros(cents int64) any {
	if cents < 0 {
		return nil
	}
	return fmt.Sprintf("%d.%02d", cents/100, cents%100)
}

// row returns the order's values for the given fields, by their names.
func (o order) row(fields []iceberg.NestedField) map[string]any {
	all := map[string]any{
		"order_id": o.id, "customer": o.customer, "product": o.product, "quantity": o.quantity,
		"amount": euros(o.cents), "total": euros(o.cents), "status": o.status, "region": o.place.region,
		"ordered_at": o.orderedAt.Format(time.RFC3339),
		"city":       o.place.city, "country": o.place.country, "carrier": o.place.carrier,
	}
	row := map[string]any{}
	for _, field := range fields {
		nested, isStruct := field.Type.(*iceberg.StructType)
		switch {
		case field.ID > o.known:
		case isStruct:
			row[field.Name] = o.row(nested.FieldList)
		case field.Name != "discount":
			row[field.Name] = all[field.Name]
		case o.coupon == "":
		case field.Type.Equals(iceberg.PrimitiveTypes.String):
			row[field.Name] = o.coupon
		default:
			row[field.Name] = euros(o.discountCents)
		}
	}
	return row
}

// partitionIn returns the order's partition under either of the story's specs.
func (o order) partitionIn(spec iceberg.PartitionSpec) stage.Partition {
	var value any = o.place.region
	if _, byDay := spec.Field(0).Transform.(iceberg.DayTransform); byDay {
		value = int32(o.orderedAt.Unix() / (24 * 60 * 60))
	}
	return stage.Partition{SpecID: spec.ID(), Values: []any{value}}
}
