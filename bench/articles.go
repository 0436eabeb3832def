package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/mmcdole/gofeed"
)

// readArticles takes the HTML of real articles from the feeds under dir. Thirty of them make about 80 kB.
func readArticles(dir string) (articles []string, err error) {
	const shortest, longest = 700, 6000
	err = filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if feed, notFeed := gofeed.NewParser().Parse(bytes.NewReader(data)); notFeed == nil {
			for _, item := range feed.Items {
				if html := cmp.Or(item.Content, item.Description); len(html) >= shortest && len(html) <= longest {
					articles = append(articles, html)
				}
			}
		}
		return err
	})
	if err != nil || len(articles) < entriesPerFeed {
		return nil, fmt.Errorf("found %d articles in %s; give --articles a folder of real feeds", len(articles), dir)
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(articles), func(i, j int) { articles[i], articles[j] = articles[j], articles[i] })
	return articles, nil
}
