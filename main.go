// Tidings is the fetching back end of a feed reader.
package main

import (
	"os"

	"github.com/tidings-fetch/tidings/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
