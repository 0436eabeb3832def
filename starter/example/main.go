// Example boosts a feed of a running Tidings for an hour, refreshes it, and prints its schedule.
//
//	go run ./starter/example FEED_ID
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/tidings-fetch/tidings/starter"
)

func main() {
	log.SetFlags(0)
	address := flag.String("temporal", "127.0.0.1:7233", "the Temporal server that Tidings uses")
	namespace := flag.String("namespace", "default", "its namespace")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: example [-temporal HOST:PORT] [-namespace NAME] FEED_ID; `tidings list` shows the ids")
	}
	if err := run(client.Options{HostPort: *address, Namespace: *namespace, Logger: slog.Default()}, flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(options client.Options, feedID string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return fmt.Errorf("is `tidings serve` running? %w", err)
	}
	defer temporal.Close()

	feeds := starter.New(temporal)
	if err := feeds.Boost(ctx, feedID, starter.Boost{Seconds: 3600}); err != nil {
		return err
	}
	if err := feeds.Refresh(ctx, feedID); err != nil {
		return err
	}
	schedule, err := feeds.Status(ctx, feedID)
	if err != nil {
		return err
	}
	fmt.Println(schedule.Reason)
	if at := schedule.NextCheckAt; at != nil {
		fmt.Println("next check:", at.Local().Format(time.DateTime))
	}
	return nil
}
