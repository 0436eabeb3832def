package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tidings-fetch/tidings/internal/testing/rig"
)

type compare struct {
	Workload
	Miniflux string   `type:"existingfile" help:"The binary of miniflux.app/v2. Without it, Miniflux is left out."`
	Beside   []string `type:"existingfile" help:"Other tidings binaries, to see what a change gains."`
	Bare     bool     `default:"true" negatable:"" help:"Measure a bare Temporal loop too."`
	TLS      bool     `name:"tls" help:"Serve each feed over TLS, with a full handshake at each check."`
}

// entrant is a reader in the comparison.
type entrant struct {
	name string
	reader
	// ms has the CPU of an add, and of each phase's check.
	ms []float64
}

func (c *compare) Run(l *lab) (err error) {
	if c.TLS {
		if l.authority, err = newAuthority(l.dir); err != nil {
			return err
		}
	}
	server, err := l.serve()
	if err != nil {
		return err
	}
	others, err := c.startOthers(l)
	if err != nil {
		return err
	}
	ours := &entrant{name: "Tidings", reader: &tidings{Serve: server}}
	if err := c.measure(l, append(others, ours)); err != nil {
		return err
	}
	fmt.Println("| ms of CPU | add | 304 | same entries | one new | mix |\n|---|---|---|---|---|---|")
	printRow(ours.name, ours.ms)
	for _, other := range others {
		printRow(other.name, other.ms)
		ratios := make([]float64, len(ours.ms))
		for i := range ratios {
			ratios[i] = ours.ms[i] / other.ms[i]
		}
		printRow("Tidings ÷ "+other.name, ratios)
	}
	defer fmt.Printf("peak memory of Tidings: %d MB\n", server.PeakMemory()>>20)
	if c.Bare {
		if err := c.bareLoop(l, ours.ms[1]); err != nil {
			return err
		}
	}
	return c.addByCommand(l, server)
}

func (c *compare) startOthers(l *lab) (others []*entrant, err error) {
	for _, binary := range c.Beside {
		dir, err := os.MkdirTemp(l.dir, "")
		if err != nil {
			return nil, err
		}
		server := rig.NewServe(binary, dir)
		if err := l.start(server); err != nil {
			return nil, err
		}
		others = append(others, &entrant{name: filepath.Base(binary), reader: &tidings{Serve: server}})
	}
	if c.Miniflux == "" {
		return others, nil
	}
	m, err := startMiniflux(l, c.Miniflux)
	return append(others, &entrant{name: "Miniflux", reader: m}), err
}

func (c *compare) measure(l *lab, entrants []*entrant) (err error) {
	all := make(trials, len(entrants))
	for i, e := range entrants {
		if all[i], err = c.prepare(l, commandsBlock+1+i, e.reader); err != nil {
			return err
		}
	}
	fmt.Printf("%d feeds of %d kB\n\n", c.Feeds, all[0].meanBytes()/1000)
	record := func(ms [][]float64, err error) error {
		for i := range ms {
			entrants[i].ms = append(entrants[i].ms, sum(ms[i]))
		}
		return err
	}
	err = record(all.addAll())
	for i := 0; i < len(phases) && err == nil; i++ {
		err = record(all.checkAll(phases[i]))
	}
	return err
}

func printRow(name string, figures []float64) {
	fmt.Printf("| %s |", name)
	for _, figure := range figures {
		fmt.Printf(" %.3g |", figure)
	}
	fmt.Println()
}

func (c *compare) bareLoop(l *lab, notModified float64) error {
	binary := filepath.Join(l.dir, "bareloop")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "./bench/bareloop").CombinedOutput(); err != nil {
		return fmt.Errorf("build the bare loop: %w\n%s", err, out)
	}
	address := rig.FreeAddress()
	process, err := rig.Start(exec.Command(binary, address, filepath.Join(l.dir, "bare")), binary+".log")
	if err != nil {
		return err
	}
	defer process.Kill()
	api := rig.API{URL: "http://" + address}
	if err := process.Await(func() error { return api.Get("/healthz", nil) }); err != nil {
		return err
	}
	for _, by := range []string{"timer", "signal"} {
		// The workflows are started, and take their first turn, before the counting begins.
		if _, err := cpuPer(1, nil, func() error {
			return api.Call(http.MethodPost, fmt.Sprintf("/start?by=%s&loops=%d", by, c.Feeds), nil, nil)
		}); err != nil {
			return err
		}
		var turns int
		ms, err := cpuPer(1, []*rig.Process{process}, func() error {
			return api.Call(http.MethodPost, fmt.Sprintf("/run?by=%s&loops=%d&rounds=%d", by, c.Feeds, c.Rounds), nil, &turns)
		})
		if err != nil {
			return err
		}
		turn := sum(ms) / float64(turns)
		fmt.Printf("| a bare loop, woken by a %s | | %.2f (ours is %.2f times that) | | | |\n", by, turn, notModified/turn)
	}
	return nil
}

// commandsBlock has the addresses of the feeds that are added by command.
const commandsBlock = 1

// addByCommand counts the command's own process too.
func (c *compare) addByCommand(l *lab, server *rig.Serve) error {
	few := c.Workload
	few.Feeds = min(few.Feeds, 20)
	t, err := few.prepare(l, commandsBlock, nil)
	if err != nil {
		return err
	}
	var took samples
	var own float64
	ms, err := cpuPer(few.Feeds, []*rig.Process{server.Process}, func() error {
		for _, s := range t.subjects {
			cmd := server.Client("add", s.url)
			if err := timeCommand(cmd, &took); err != nil {
				return err
			}
			own += milliseconds(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()) / float64(few.Feeds)
		}
		return nil
	})
	if err == nil {
		fmt.Printf("\n`tidings add`: %.1f ms of CPU in the server and %.1f ms in the command; it takes %s\n", sum(ms), own, &took)
	}
	return err
}
