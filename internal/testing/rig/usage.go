package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Linux counts CPU time in hundredths of a second.
const clockTick = 10 * time.Millisecond

// CPU is the time used so far by the process and all its descendants, living or ended. It needs Linux.
func (p *Process) CPU() time.Duration { return cpuOf(p.cmd.Process.Pid) }

func cpuOf(pid int) (total time.Duration) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0
	}
	afterName := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	for _, field := range afterName[11:15] { // user and system time, its own and its ended children's
		ticks, _ := strconv.Atoi(field)
		total += time.Duration(ticks) * clockTick
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			pid, _ := strconv.Atoi(child)
			total += cpuOf(pid)
		}
	}
	return total
}

// PeakMemory is the most bytes that the process has had resident. It needs Linux.
func (p *Process) PeakMemory() int64 { return p.figure("status", "VmHWM:") << 10 }

// BytesRead counts what the process has read from files and sockets.
func (p *Process) BytesRead() int64 { return p.figure("io", "rchar:") }

func (p *Process) figure(file, label string) (n int64) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, file))
	_, rest, _ := strings.Cut(string(text), label)
	_, _ = fmt.Sscan(rest, &n)
	return n
}
