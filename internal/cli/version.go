package cli

import "runtime/debug"

// version is set by a release's -ldflags.
var version string

// Version is the release, or else what the Go tool recorded of the source.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
