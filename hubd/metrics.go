package main

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"hotpotato/chain/sim"
	"hotpotato/hubd/hub"
)

// maxConcurrentScrapes bounds the CPU that /metrics can take from players.
const maxConcurrentScrapes = 2

func newRegistry() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}

func newChainSizeGauge(chain *sim.Node) prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "hub_chain_bytes", Help: "Memory in the practice chain, estimated."},
		func() float64 { return float64(chain.Bytes()) })
}

func newMetricsHandler(registry *prometheus.Registry, stats func() hub.Stats) http.Handler {
	registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { collectStats(stats(), out) }))
	// A compressor takes over a megabyte, for a page of ten kilobytes.
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxConcurrentScrapes, DisableCompression: true})
}

func collectStats(s hub.Stats, out chan<- prometheus.Metric) {
	emit := func(kind prometheus.ValueType, name, help string, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("hub_"+name, help, nil, nil), kind, value)
	}
	gauge := func(name, help string, value int) { emit(prometheus.GaugeValue, name, help, float64(value)) }
	counter := func(name, help string, value uint64) {
		emit(prometheus.CounterValue, name+"_total", help, float64(value))
	}

	gauge("nodes", "Nodes in the cluster.", s.Nodes)
	gauge("players", "Players in the lobby, over all nodes.", s.Players)
	gauge("challenges", "Open challenges, over all nodes.", s.Challenges)
	gauge("sockets", "Open sockets.", s.Sockets)
	gauge("buffered_bytes", "Memory in queues and half-read frames.", int(s.BufferedBytes))
	counter("relayed_frames", "Frames passed on.", s.RelayedFrames)
	counter("relayed_bytes", "Payload bytes passed on.", s.RelayedBytes)
	counter("undelivered_frames", "Frames answered with delivery_failure.", s.Undelivered)
	counter("refused_sockets", "Sockets turned away by a connection limit.", s.Refused)
	counter("rate_limited_sockets", "Sockets closed for their rate.", s.RateLimited)
	counter("shed_sockets", "Sockets closed for want of memory.", s.OutOfMemory)
}
