package starter_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"go.temporal.io/sdk/client"

	"github.com/tidings-fetch/tidings/starter"
)

// A pro reader has a feed checked every ten minutes for a day. This needs a running Tidings;
// the program in ./example does much the same for a feed that you name.
func Example() {
	temporal, err := client.Dial(client.Options{HostPort: "127.0.0.1:7233"})
	if err != nil {
		log.Fatal(err)
	}
	defer temporal.Close()
	ctx, feeds := context.Background(), starter.New(temporal)

	const feedID = "k3v7q2m5x4b6a" // from POST /v1/subscriptions
	err = feeds.Boost(ctx, feedID, starter.Boost{Reader: "reader-1", Seconds: 24 * 60 * 60})
	if errors.Is(err, starter.ErrNoWorkflow) {
		fmt.Println("no such feed")
		return
	}
	if err != nil {
		log.Fatal(err)
	}
	schedule, err := feeds.Status(ctx, feedID)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(schedule.Reason)
}
