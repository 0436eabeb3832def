package worker

import (
	"slices"

	"go.temporal.io/sdk/client"
)

// TuneClient is for the client that workers are given. It makes replay cheaper, since each check begins with one.
func TuneClient(options *client.Options) {
	options.DataConverter = newDataConverter()
	// No payload is stored outside Temporal. By default, the SDK starts a goroutine for each one to find that out.
	options.ExternalStorage.Concurrency.MaxOperationsPerMessage = 1
	options.ConnectionOptions.DialOptions = slices.Insert(options.ConnectionOptions.DialOptions, 0, stickyForActivities())
}
