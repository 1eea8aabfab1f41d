package layout

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/timeline"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// maxPartitionsShown bounds the skew and the heat map, which keep the largest.
const maxPartitionsShown = 1000

// Sizes gives a histogram of the data files' sizes.
func (f *Files) Sizes(ctx context.Context) (api.FileSizes, error) {
	var sizes api.FileSizes
	sizes.Target, sizes.TargetSet = f.table.Meta.TargetFileSize()
	buckets := emptyBuckets(sizes.Target)
	place := func(bytes int64) int {
		after, _ := slices.BinarySearchFunc(buckets, bytes, func(b api.SizeBucket, bytes int64) int { return cmp.Or(cmp.Compare(b.MinBytes, bytes), -1) })
		return after - 1
	}
	first, last := max(place(sizes.Target)-1, 0), place(sizes.Target)
	var all []int64
	for file, err := range f.dataFiles(ctx) {
		if err != nil {
			return api.FileSizes{}, err
		}
		amount := amountOf(file)
		at := place(amount.Bytes)
		buckets[at].Add(amount)
		first, last, all = min(first, at), max(last, at), append(all, amount.Bytes)
		if sizes.All.Add(amount); amount.Bytes < sizes.Target-sizes.Target/4 {
			sizes.Small.Add(amount)
		}
	}
	sizes.Buckets, sizes.Median = buckets[first:last+1], median(all)
	return sizes, nil
}

// emptyBuckets covers every size, with edges that halve and double the target.
func emptyBuckets(target int64) []api.SizeBucket {
	const smallestEdge = 512
	edges := []int64{0, target, math.MaxInt64}
	for edge := target / 2; edge >= smallestEdge; edge /= 2 {
		edges = append(edges, edge)
	}
	for edge := target; edge < math.MaxInt64/2; edge *= 2 {
		edges = append(edges, 2*edge)
	}
	slices.Sort(edges)
	buckets := make([]api.SizeBucket, len(edges)-1)
	for i := range buckets {
		buckets[i].MinBytes, buckets[i].MaxBytes = edges[i], edges[i+1]
	}
	return buckets
}

// median is the lower one of an even number, so that one giant beside one other still stands out.
func median(sizes []int64) int64 {
	if slices.Sort(sizes); len(sizes) == 0 {
		return 0
	}
	return sizes[(len(sizes)-1)/2]
}

// Skew totals the data files by partition.
func (f *Files) Skew(ctx context.Context) (api.PartitionSkew, error) {
	var skew api.PartitionSkew
	amounts, names := map[string]api.Amount{}, f.partitionNames()
	for file, err := range f.dataFiles(ctx) {
		if err != nil {
			return skew, err
		}
		addTo(amounts, names.of(file), amountOf(file))
		skew.All.Add(amountOf(file))
	}
	var sizes []int64
	for _, amount := range amounts {
		sizes = append(sizes, amount.Bytes)
	}
	skew.Count, skew.MedianBytes = len(amounts), median(sizes)
	for _, name := range largest(amounts) {
		skew.Largest = append(skew.Largest, api.Partition{Name: name, Amount: amounts[name]})
	}
	return skew, nil
}

func addTo[K comparable](amounts map[K]api.Amount, key K, more api.Amount) {
	more.Add(amounts[key])
	amounts[key] = more
}

func largest(amounts map[string]api.Amount) []string {
	names := slices.SortedFunc(maps.Keys(amounts), func(a, b string) int {
		return cmp.Or(cmp.Compare(amounts[b].Bytes, amounts[a].Bytes), cmp.Compare(a, b))
	})
	return names[:min(len(names), maxPartitionsShown)]
}

// newest returns at most limit of the snapshot's ancestors, oldest first, and how many there are.
func (f *Files) newest(limit int) (commits []*metadata.Snapshot, ancestors int) {
	commits = slices.Collect(f.table.Meta.Ancestors(f.Snapshot))
	ancestors, commits = len(commits), commits[:min(len(commits), max(limit, 0))]
	slices.Reverse(commits)
	return commits, ancestors
}

// Growth gives the totals that the newest commits' summaries record.
func (f *Files) Growth(limit int) api.Growth {
	commits, ancestors := f.newest(limit)
	growth := api.Growth{Ancestors: ancestors}
	for _, s := range commits {
		growth.Commits = append(growth.Commits, api.CommitPoint{
			ID: api.ID(s.ID), TimestampMs: s.TimestampMs, Operation: s.Operation(), Totals: timeline.Totals(s)})
	}
	return growth
}

// Heat totals the files that the newest commits added, by partition. The
// partitions are in the order of their values, the newest spec's first.
func (f *Files) Heat(ctx context.Context, limit int) (api.PartitionHeat, error) {
	type row struct {
		added  map[int]api.Amount
		spec   int
		values []any
	}
	commits, _ := f.newest(limit)
	places := map[int64]int{}
	for i, s := range commits {
		places[s.ID] = i
	}
	written, amounts, names := map[string]row{}, map[string]api.Amount{}, f.partitionNames()
	for file, err := range f.addedBy(ctx, commits) {
		if err != nil {
			return api.PartitionHeat{}, err
		}
		name := names.of(file)
		if written[name].added == nil {
			written[name] = row{map[int]api.Amount{}, file.SpecID, file.Partition}
		}
		addTo(written[name].added, places[file.SnapshotID], amountOf(file))
		addTo(amounts, name, amountOf(file))
	}
	shown := largest(amounts)
	slices.SortFunc(shown, func(a, b string) int {
		if written[a].spec != written[b].spec {
			return cmp.Compare(written[b].spec, written[a].spec)
		}
		return slices.CompareFunc(written[b].values, written[a].values, values.Compare)
	})
	growth := f.Growth(limit)
	heat := api.PartitionHeat{Commits: growth.Commits, Ancestors: growth.Ancestors, Count: len(written)}
	for _, name := range shown {
		heat.Partitions = append(heat.Partitions, api.HeatRow{Name: name, Added: written[name].added})
	}
	return heat, nil
}
