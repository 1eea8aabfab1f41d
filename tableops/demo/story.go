// Package demo writes the sample table that Bergscope opens when it is given
// none: a shop's orders over two weeks, with every kind of history that the
// explorer shows and one wrong update waiting to be found.
//
// The rows, commit times and snapshot ids are the same on every run.
package demo

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Write writes the table into the new folder dir/orders and returns that
// folder's absolute path.
func Write(ctx context.Context, dir string) (tableLocation string, err error) {
	shop, err := write(ctx, dir)
	if err != nil {
		return "", api.Errorf(api.Internal, "could not write the demo table: %w", err).In(dir).
			Try("Choose a folder that you can write to and that holds no orders table yet.")
	}
	return shop.folder.Dir, nil
}

func write(ctx context.Context, dir string) (*shop, error) {
	dir, err := filepath.Abs(filepath.Join(dir, "orders"))
	if err != nil {
		return nil, err
	}
	s := newShop(ctx, dir)
	s.tellFirstWeek()
	s.tellSecondWeek()
	return s, s.err
}

// The jobs that write the table, as their engines sign a snapshot's summary.
type job struct{ name, engine, version string }

func ingest() job           { return job{"ingest_orders", "flink", "1.20.1"} }
func sql(name string) job   { return job{name, "trino", "476"} }
func batch(name string) job { return job{name, "spark", "3.5.5"} }

func firstSchema() *iceberg.Schema {
	types := iceberg.PrimitiveTypes
	return iceberg.NewSchemaWithIdentifiers(0, []int{1},
		iceberg.NestedField{ID: 1, Name: "order_id", Type: types.Int64, Required: true, Doc: "The number on the receipt"},
		iceberg.NestedField{ID: 2, Name: "customer", Type: types.String},
		iceberg.NestedField{ID: 3, Name: "product", Type: types.String},
		iceberg.NestedField{ID: 4, Name: "quantity", Type: types.Int32},
		iceberg.NestedField{ID: 5, Name: "amount", Type: iceberg.DecimalTypeOf(10, 2), Doc: "What the customer paid, in euros"},
		iceberg.NestedField{ID: 6, Name: "status", Type: types.String, Doc: "placed, shipped or canceled"},
		iceberg.NestedField{ID: 7, Name: "region", Type: types.String},
		iceberg.NestedField{ID: 8, Name: "ordered_at", Type: types.TimestampTz, Required: true},
		iceberg.NestedField{ID: 9, Name: "discount", Type: types.String, Doc: "The coupon code"},
	)
}

func (s *shop) tellFirstWeek() {
	s.at(2, "06:00").create(firstSchema(), "region")
	s.at(2, "09:15").load(batch("backfill_orders"), 420)
	s.at(2, "18:00").load(ingest(), 64)
	s.at(3, "07:30").ship(0.7)
	s.at(3, "18:00").load(ingest(), 118)
	s.at(4, "10:42").alter(func(u *table.UpdateSchema) { u.RenameColumn([]string{"amount"}, "total") })
	s.at(4, "18:00").load(ingest(), 131)
	s.at(5, "08:05").delete(sql("purge_canceled_orders"), func(o order) bool { return o.status == canceled })
	s.at(5, "14:20").alter(func(u *table.UpdateSchema) {
		u.AddColumn([]string{"shipping"}, &iceberg.StructType{FieldList: []iceberg.NestedField{
			{ID: 1, Name: "city", Type: iceberg.PrimitiveTypes.String},
			{ID: 2, Name: "country", Type: iceberg.PrimitiveTypes.String},
		}}, "Where the parcel goes", false, nil)
	})
	s.at(5, "18:00").load(ingest(), 109)
	s.at(6, "07:30").ship(0.8)
	s.at(6, "11:10").alter(func(u *table.UpdateSchema) {
		u.UpdateColumn([]string{"quantity"}, table.ColumnUpdate{
			FieldType: iceberg.Optional[iceberg.Type]{Val: iceberg.PrimitiveTypes.Int64, Valid: true}})
	})
	s.at(6, "18:00").load(ingest(), 142)
	s.at(7, "18:00").load(ingest(), 87)
	s.at(8, "02:00").compact(batch("compact_orders"))
	s.at(8, "09:00").mark("week-10-close", table.TagRef)
}

func (s *shop) tellSecondWeek() {
	s.at(9, "09:30").alter(func(u *table.UpdateSchema) { u.DeleteColumn([]string{"discount"}) })
	s.at(9, "18:00").load(ingest(), 153)

	// A replayed feed loads the day again without its prices, and is rolled back.
	good := s.head()
	s.at(9, "23:48").replay(batch("replay_orders_feed"), 153)
	s.at(10, "08:12").rollBack(good)

	s.at(10, "13:00").alter(func(u *table.UpdateSchema) {
		u.AddColumn([]string{"discount"}, iceberg.DecimalTypeOf(6, 2), "The amount taken off, in euros", false, nil)
	})
	s.at(10, "18:00").load(ingest(), 126)
	s.at(11, "07:30").ship(0.9)
	s.at(11, "10:00").repartition(func(u *table.UpdateSpec) {
		u.RemoveField("region").AddField("ordered_at", iceberg.DayTransform{}, "ordered_day")
	})
	s.at(11, "18:00").load(ingest(), 134)

	s.at(12, "09:40").mark("audit", table.BranchRef)
	s.on("audit", func() {
		s.at(12, "09:55").delete(sql("audit_drop_canceled"), func(o order) bool { return o.status == canceled })
		s.at(12, "10:20").update(sql("audit_mask_customers"), func(o order) bool { return o.place.region == "APAC" && o.id%4 == 0 },
			func(o *order) { o.customer = "masked" })
	})

	s.at(12, "11:25").alter(func(u *table.UpdateSchema) {
		u.AddColumn([]string{"shipping", "carrier"}, iceberg.PrimitiveTypes.String, "", false, nil)
	})
	s.at(12, "18:00").load(ingest(), 121)
	s.at(13, "10:05").delete(sql("erase_customer"), func(o order) bool { return o.customer == "C-1042" })
	s.at(13, "18:00").load(ingest(), 138)
	s.at(14, "07:30").ship(0.95)
	s.at(14, "18:00").load(ingest(), 72)
	s.at(15, "18:00").load(ingest(), 58)
	s.at(16, "07:30").ship(1)

	// The wrong update: a job takes euros for cents and makes seven totals a
	// hundred times too large. Only two small loads follow, so readers, which
	// meet the newest files first, show these rows on the first screen.
	var german []int64
	for _, o := range slices.Backward(s.orders) {
		if o.place.country == "DE" && o.status == shipped && len(german) < 7 {
			german = append(german, o.id)
		}
	}
	s.at(16, "09:26").update(batch("fix_vat_rounding"), func(o order) bool { return slices.Contains(german, o.id) },
		func(o *order) { o.cents *= 100 })

	s.at(16, "10:00").load(ingest(), 5)
	s.at(16, "11:00").load(ingest(), 4)
}
