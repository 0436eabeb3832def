// Command bench measures Tidings as its users meet it: real processes, driven through their APIs and
// commands, against a publisher on loopback. It needs Linux, and runs from the top of the checkout.
package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tidings-fetch/tidings/internal/testing/publisher"
	"github.com/tidings-fetch/tidings/internal/testing/rig"
)

var commands struct {
	Binary string `type:"existingfile" help:"A tidings binary. By default the checkout is built."`

	Compare    compare    `cmd:"" default:"withargs" help:"CPU per add and per check, beside Miniflux and a bare Temporal loop."`
	Fleet      fleet      `cmd:"" help:"The cost of a check on PostgreSQL with a separate worker."`
	Scale      scale      `cmd:"" help:"Import many feeds, then hold a rate of timer-driven checks."`
	Disk       disk       `cmd:"" help:"The growth of the data, with Temporal's retention and with a very short one."`
	Pace       pace       `cmd:"" help:"Lateness beside a slow host and hosts that never answer."`
	Thumbnails thumbnails `cmd:"" help:"CPU per thumbnail."`
	Push       push       `cmd:"" help:"The time from a hub's push to the log and to a webhook."`
	Reads      reads      `cmd:"" help:"Start-up, and the time of every endpoint, page and command on a seeded store."`
	Huge       huge       `cmd:"" help:"Huge feeds and endless bodies."`
	Neighbours neighbours `cmd:"" help:"What slow sites, many webhooks and steady signals cost the rest."`
	Flat       flat       `cmd:"" help:"Costs that must not grow with a feed's readers, the log or the work of others."`
	Freshness  freshness  `cmd:"" help:"The delay of real feeds' posts, with even checks and with their rhythm."`
}

// lab is what every benchmark starts from.
type lab struct {
	binary, dir string
	site        *publisher.Site
	// authority is set if the publisher's further sites use TLS.
	authority *authority
	cleanups  []func()
}

func main() {
	command := kong.Parse(&commands)
	command.FatalIfErrorf(run(command))
}

func run(command *kong.Context) (err error) {
	if command.Command() == "freshness" { // it needs no server
		return command.Run()
	}
	l := &lab{binary: commands.Binary}
	if l.dir, err = os.MkdirTemp("", "tidings-bench-"); err != nil {
		return err
	}
	l.cleanup(func() { _ = os.RemoveAll(l.dir) })
	defer func() {
		for _, cleanup := range slices.Backward(l.cleanups) {
			cleanup()
		}
	}()
	if l.binary == "" {
		if l.binary, err = rig.Build(".", l.dir); err != nil {
			return err
		}
	}
	if l.site, err = publisher.Start("127.0.0.2"); err != nil {
		return err
	}
	l.cleanup(l.site.Close)
	l.site.Record(false)
	l.site.Handle("/robots.txt", publisher.Robots("User-agent: *\nDisallow: /admin/\n"))
	l.site.Handle("/favicon.ico", publisher.Icon("bench"))
	return command.Run(l)
}

func (l *lab) cleanup(f func()) { l.cleanups = append(l.cleanups, f) }

// serve starts Tidings with default settings, and a public URL so that it signs.
func (l *lab) serve(args ...string) (*rig.Serve, error) {
	s := rig.NewServe(l.binary, l.dir)
	return s, l.start(s, args...)
}

func (l *lab) start(s *rig.Serve, args ...string) error {
	err := s.Start(append(args, "--public-url", s.URL)...)
	if s.Process != nil {
		process := s.Process
		l.cleanup(func() {
			process.Kill()
			if process == s.Process {
				showComplaints(process)
			}
		})
	}
	return err
}

// showComplaints repeats the first of a server's log records, since a figure taken amid errors is suspect.
func showComplaints(p *rig.Process) {
	shown := 0
	for line := range strings.Lines(p.Output()) {
		if strings.HasPrefix(line, "time=") && shown < 10 {
			fmt.Fprint(os.Stderr, line)
			shown++
		}
	}
}

// origins gives the publisher n more addresses, each of which is a site of its own.
func (l *lab) origins(block, n int) (origins []string, err error) {
	listen := l.site.Listen
	if l.authority != nil {
		listen = l.listenTLS
	}
	origins = make([]string, n)
	for i := range origins {
		if origins[i], err = listen(fmt.Sprintf("127.%d.%d.%d", block, i/250, 1+i%250)); err != nil {
			return nil, err
		}
	}
	return origins, nil
}
