// Package parallel spreads loops over the processor's cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Several ranges per core even out work that is heavier in some slices.
const rangesPerCore = 4

// Ranges calls work on disjoint ranges that cover [0, n), and waits for them all.
func Ranges(n int, work func(lo, hi int)) {
	cores := runtime.GOMAXPROCS(0)
	ranges := min(n, cores*rangesPerCore)
	var next atomic.Int64
	var wg sync.WaitGroup
	for range min(cores, ranges) {
		wg.Go(func() {
			for r := int(next.Add(1)); r <= ranges; r = int(next.Add(1)) {
				work((r-1)*n/ranges, r*n/ranges)
			}
		})
	}
	wg.Wait()
}

// Each calls work for every index in [0, n). It stops at the first error or when ctx ends.
func Each(ctx context.Context, n int, work func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(runtime.GOMAXPROCS(0), n) {
		group.Go(func() error {
			for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := work(i - 1); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
