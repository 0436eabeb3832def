package parse

import "fmt"

// A document past one of these limits is refused. docs/parsing.md lists them all.
const (
	maxEntries  = 50_000
	maxFields   = 500_000 // XML elements that are read, or JSON values
	maxNesting  = 64
	maxSkeleton = 64 << 20 // bytes; a long xml:base can swell a small document
)

// A field past one of these limits is cut. Lengths are in characters.
const (
	maxTitle   = 1000
	maxSummary = 1000
	maxName    = 250      // an author, a category, a media type
	maxGUID    = 1024     // bytes
	maxProse   = 16 << 20 // bytes of an article as written, inline images included
	maxList    = 100      // categories or enclosures of one entry
	maxAuthors = 20
	maxHubs    = 10
)

var (
	errEntries  = fmt.Errorf("%w: it has more than %d entries", ErrLimit, maxEntries)
	errFields   = fmt.Errorf("%w: it has more than %d fields", ErrLimit, maxFields)
	errSkeleton = fmt.Errorf("%w: its links and short fields come to more than %d MB", ErrLimit, maxSkeleton>>20)
	errNesting  = fmt.Errorf("%w: it is nested more than %d deep", ErrLimit, maxNesting)
	errTangled  = fmt.Errorf("%w: too many of its tags are never closed", ErrLimit)
)
