// Package stack spares a new goroutine the cost of growing its stack in many steps.
package stack

const size = 40 << 10

// Grow is for the start of a deep call. Go grows a stack by copying all its frames, so once, now, is the cheapest.
func Grow() { reserve(0) }

// reserve has a large frame, which it does not touch when i is 0.
//
//go:noinline
func reserve(i int) byte {
	if i == 0 {
		return 0
	}
	var frame [size]byte
	frame[i/2] = 1
	return frame[i]
}
