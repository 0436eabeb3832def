package web

import (
	"fmt"
	"math"
	"slices"
)

// chart is a row of stacked bars. Its geometry is in percent, so that it fills any width and its text keeps its size.
type chart struct {
	// Summary stands in for the picture.
	Summary string
	// Top is the value at the upper edge, or 0 for a strip, which has no scale.
	Top  int64
	Bars []bar
}

type bar struct {
	// Title shows under the pointer, and Tick, if any, under the bar.
	Title, Tick string
	Parts       []part
	X, Width    percent
}

// part is a piece of a bar. Class names its colour.
type part struct {
	Class     string
	Value     int64
	Y, Height percent
}

type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

// Half is the value at the middle line.
func (c chart) Half() int64 { return c.Top / 2 }

// Middle is where a bar's tick stands.
func (b bar) Middle() percent { return b.X + b.Width/2 }

// stack piles up a bar's parts so that a sum of top fills the height.
func stack(parts []part, top int64) {
	y := percent(100)
	for i := range parts {
		parts[i].Height = 100 * percent(parts[i].Value) / percent(top)
		y -= parts[i].Height
		parts[i].Y = y
	}
}

// scaled lays out bars under a top that is a round and even number.
func scaled(summary string, bars []bar) chart {
	var highest int64 = 1
	for _, b := range bars {
		var sum int64
		for _, p := range b.Parts {
			sum += p.Value
		}
		highest = max(highest, sum)
	}
	unit := 2 * max(int64(math.Pow10(int(math.Log10(float64(highest)/3)))), 1)
	top := (highest + unit - 1) / unit * unit
	pitch := 100 / percent(len(bars))
	for i := range bars {
		b := &bars[i]
		b.X, b.Width = pitch*(percent(i)+0.12), pitch*0.76
		b.Parts = slices.DeleteFunc(b.Parts, func(p part) bool { return p.Value == 0 })
		stack(b.Parts, top)
	}
	return chart{summary, top, bars}
}
