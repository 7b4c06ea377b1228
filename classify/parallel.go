package classify

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls work for each index below n. Each goroutine has a scratch
// value of its own, which starts as the zero value.
func inParallel[Scratch any](n int, work func(scratch *Scratch, i int)) {
	const batch = 16
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	for range min(runtime.GOMAXPROCS(0), 8, n/batch+1) {
		workers.Go(func() {
			var scratch Scratch
			for start := 0; start < n; {
				start = int(next.Add(batch)) - batch
				for i := start; i < min(start+batch, n); i++ {
					work(&scratch, i)
				}
			}
		})
	}
	workers.Wait()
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
