package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// memoryTarget keeps the process under 500 MB on a file of 500,000 rows,
	// where the collector by itself would let it reach twice what is live.
	memoryTarget = 410 << 20
	// leastHeadroom is the garbage allowed when what is live comes near the target.
	leastHeadroom = 50 << 20
)

// limitMemory sets the collector's soft limit, and again after each collection:
// under a fixed one, a larger job would spend its time collecting.
func limitMemory() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64())
	excess := max(0, live+leastHeadroom-memoryTarget)
	debug.SetMemoryLimit(memoryTarget + 2*excess)
	runtime.AddCleanup(new(*int), func(struct{}) { limitMemory() }, struct{}{})
}
