// Package parallel works on the items of a slice side by side.
package parallel

import "sync"

// Each calls work for every item, up to limit at a time, and returns once all the calls have.
func Each[T any](items []T, limit int, work func(T)) {
	queue := make(chan T)
	var running sync.WaitGroup
	for range min(len(items), limit) {
		running.Go(func() {
			for item := range queue {
				work(item)
			}
		})
	}
	for _, item := range items {
		queue <- item
	}
	close(queue)
	running.Wait()
}
