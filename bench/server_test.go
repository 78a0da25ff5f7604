package main

import (
	"net"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
)

// A serverProcess is a program listening on loopback, until stop or the end of the benchmark.
type serverProcess struct {
	host string
	pid  int
	stop func()
}

func startServer(b *testing.B, command func(host string) *exec.Cmd) serverProcess {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(b, err)
	host := free.Addr().String()
	require.NoError(b, free.Close())
	program := command(host)
	require.NoError(b, program.Start())
	stop := sync.OnceFunc(func() {
		require.NoError(b, program.Process.Kill())
		_ = program.Wait() // killed
	})
	b.Cleanup(stop)
	require.Eventually(b, func() bool {
		conn, err := net.Dial("tcp", host)
		return err == nil && conn.Close() == nil
	}, time.Minute, 10*time.Millisecond)
	return serverProcess{host, program.Process.Pid, stop}
}

func startHub(b *testing.B, flags ...string) serverProcess {
	return startServer(b, func(host string) *exec.Cmd {
		const unlimited = "1000000000000"
		return exec.Command("../bin/hubd", append(flags, "--listen", host, "--max-connections-per-ip", unlimited, "--max-messages-per-window", unlimited,
			"--game-max-messages-per-window", unlimited, "--game-max-bytes-per-window", unlimited)...)
	})
}

func (s serverProcess) readProcStat(b *testing.B) procfs.ProcStat {
	process, err := procfs.NewProc(s.pid)
	require.NoError(b, err)
	stat, err := process.Stat()
	require.NoError(b, err)
	return stat
}
