//go:build conformance && linux

package hub

import (
	"context"
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hotpotato/conformance/rig"
)

var loadDuration = flag.Duration("load-duration", 10*time.Second, "the duration of the abusive load")

const (
	memoryCap           = 512 << 20
	addressesPerPattern = 4 // addresses for each kind of misbehaviour
	// The memory that may remain after the load. The Go runtime keeps its
	// threads, and its metadata for the peak heap.
	maxRetainedHeap     = 1 << 20
	maxRetainedResident = 12 << 20
)

func TestHonestPlayersSurviveAbusiveLoad(t *testing.T) {
	prlimit, err := exec.LookPath("prlimit")
	require.NoError(t, err)
	hubd, playd := rig.Build(t, "../../hubd"), rig.Build(t, "../../playd")
	hub := startHub(t, prlimit, fmt.Sprint("--data=", memoryCap), hubd, "--sim", "--block-time", "1s")
	// A chain keeps its blocks in memory, so only the first session is settled on
	// the loaded hub's.
	chains := []node{hub, startHub(t, hubd, "--sim", "--block-time", "1s")}
	resident := func() float64 { return hub.readMetric("process_resident_memory_bytes") }
	heap := func() float64 { return hub.readMetric("go_memstats_heap_alloc_bytes") }
	before, heapBefore, peak := resident(), heap(), 0.0

	ctx, stopLoad := context.WithCancel(t.Context())
	var abusers sync.WaitGroup
	defer abusers.Wait()
	defer stopLoad()
	for i, abuse := range slices.Repeat(abusePatterns, addressesPerPattern) {
		abusers.Go(func() { (&rawClient{ctx: ctx, host: hub.host, lastOctet: byte(10 + i)}).repeat(abuse) })
	}
	var honest errgroup.Group
	var exchanged [8]uint64
	for i := range exchanged {
		honest.Go(func() (err error) {
			c := &rawClient{ctx: t.Context(), host: hub.host, lastOctet: 2}
			defer c.closeAll()
			exchanged[i], err = c.exchangeFrames(ctx)
			return err
		})
	}
	sessionCount := 0
	for end := time.Now().Add(*loadDuration); time.Now().Before(end); sessionCount++ {
		d := startBotSession(t, playd, [2]string{hub.host, hub.host}, chains[min(sessionCount, 1)], 100)
		rig.WaitUntil(t, "the bots' session", func() bool {
			peak = max(peak, resident())
			return d.bots[1].Exited()
		})
		d.requireCleanClose(t)
	}
	stopLoad()
	abusers.Wait()
	require.NoError(t, honest.Wait())
	require.Positive(t, slices.Min(exchanged[:]))
	require.Positive(t, hub.readMetric("hub_undelivered_frames_total"), "the load filled no queue")

	hub.waitForMetric("hub_sockets", 0)
	hub.waitForMetric("hub_buffered_bytes", 0)
	stoppedAt := time.Now()
	var after, heapAfter float64
	rig.WaitUntil(t, "memory to return", func() bool {
		after, heapAfter = resident(), heap()
		return heapAfter < heapBefore+maxRetainedHeap && after < before+maxRetainedResident
	})
	t.Logf("%d sessions and %v frames; %.0f sockets shed", sessionCount, exchanged, hub.readMetric("hub_shed_sockets_total"))
	t.Logf("resident: %.1f MB before, %.1f at the peak, %.1f after %.0f s; heap: %.1f MB before, %.1f after",
		before/1e6, peak/1e6, after/1e6, time.Since(stoppedAt).Seconds(), heapBefore/1e6, heapAfter/1e6)
}
