package parse

import (
	"slices"
	"strings"

	"github.com/tidings-fetch/tidings/internal/parse/links"
	"github.com/tidings-fetch/tidings/internal/parse/markup"
)

// frame is an open container.
type frame struct {
	name   string // in the original
	endTag string // in the skeleton
	base   links.Base
}

func (s *skeleton) inner(t markup.Token) string {
	inner, closed := s.scanner.Inner(t, fence(s.entryDepth > 0))
	if !closed && s.scanner.Rest() != "" {
		s.noteUnclosed(t.Name)
	}
	return inner
}

func (s *skeleton) push(t markup.Token, endTag string, base links.Base) {
	s.open = append(s.open, frame{t.Name, endTag, base})
	if t.Empty {
		s.closeTo(len(s.open) - 1)
	}
}

func (s *skeleton) end(t markup.Token) {
	for i, f := range slices.Backward(s.open) {
		if strings.EqualFold(f.name, t.Name) {
			s.closeUnclosed(i + 1)
			s.closeTo(i)
			s.complete = i == 0 || f.endTag == ""
			return
		}
	}
}

func (s *skeleton) closeUnclosed(depth int) {
	if depth < len(s.open) {
		s.noteUnclosed(s.open[depth].name)
		s.closeTo(depth)
	}
}

func (s *skeleton) closeTo(depth int) {
	for _, f := range slices.Backward(s.open[depth:]) {
		s.write(f.endTag)
	}
	if s.open = s.open[:depth]; depth <= s.entryDepth {
		s.entryDepth = 0
	}
}

// dropOpenEntry forgets an entry that was cut off. Half of it would be stored, and later pass for an edit.
func (s *skeleton) dropOpenEntry() {
	if s.entryDepth > 0 {
		s.out.Truncate(s.entryStart)
		s.open, s.entryDepth = s.open[:s.entryDepth], 0
		s.entries--
	}
}

func (s *skeleton) noteUnclosed(name string) {
	s.repairs.add(RepairMarkup, "The element %q is never closed.", excerpt(name))
}
