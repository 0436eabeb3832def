// Package heap sets how often the garbage collector runs.
package heap

import "os"

// padding is never touched, so it takes no memory, but the collector counts it as live.
var padding []byte

// Pad has a small heap collected less often, while a large one still only doubles, which a higher GOGC
// would not allow. It leaves the operator's own settings alone.
func Pad() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" && padding == nil {
		padding = make([]byte, 32<<20)
	}
}
