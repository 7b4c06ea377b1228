package classify

import (
	"runtime"
	"sync"

	"github.com/sourcegraph/conc/iter"
)

// inParallel calls work for each index below n, lending it a scratch value that is new or was used before.
func inParallel[Scratch any](n int, work func(scratch *Scratch, i int)) {
	const batch, maxWorkers = 16, 8
	scratches := sync.Pool{New: func() any { return new(Scratch) }}
	batches := iter.Iterator[struct{}]{MaxGoroutines: min(runtime.GOMAXPROCS(0), maxWorkers)}
	batches.ForEachIdx(make([]struct{}, (n+batch-1)/batch), func(b int, _ *struct{}) {
		scratch := scratches.Get().(*Scratch)
		defer scratches.Put(scratch)
		for i := b * batch; i < min((b+1)*batch, n); i++ {
			work(scratch, i)
		}
	})
}

// sortByHighHalf sorts by the upper 32 bits and keeps the order of equal
// entries. Indexes are flat slices of key<<32|value, for which a radix sort is
// several times faster than a comparison sort.
func sortByHighHalf(entries []uint64) []uint64 {
	const bits = 11
	spare := make([]uint64, len(entries))
	for shift := 32; shift < 64; shift += bits {
		var starts [1 << bits]int
		for _, entry := range entries {
			starts[entry>>shift&(1<<bits-1)]++
		}
		total := 0
		for digit, count := range starts {
			starts[digit], total = total, total+count
		}
		for _, entry := range entries {
			digit := entry >> shift & (1<<bits - 1)
			spare[starts[digit]] = entry
			starts[digit]++
		}
		entries, spare = spare, entries
	}
	return entries
}

// eachKey calls visit with each run of sorted entries that share their upper half.
func eachKey(entries []uint64, visit func(run []uint64)) {
	for start := 0; start < len(entries); {
		end := start + 1
		for end < len(entries) && entries[end]>>32 == entries[start]>>32 {
			end++
		}
		visit(entries[start:end])
		start = end
	}
}
