package fetch

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	maxCodings    = 2 // a proxy may compress what already is
	maxZstdWindow = 32 << 20
	sniffBytes    = 512
	gzipMagic     = "\x1f\x8b"
)

var (
	bufioReaders  = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 32<<10) }}
	gzipReaders   = sync.Pool{New: func() any { return new(gzip.Reader) }}
	brotliReaders = sync.Pool{New: func() any { return brotli.NewReader(nil) }}
	zstdReaders   = sync.Pool{New: func() any {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow)) // the options are valid
		return d
	}}
)

// decompress undoes the codings that the headers name and the body really has. Always call done.
func decompress(body io.Reader, headers []string) (_ io.Reader, done func(), err error) {
	codings := strings.FieldsFunc(strings.ToLower(strings.Join(headers, ",")), func(r rune) bool { return r == ',' || r == ' ' })
	codings = slices.DeleteFunc(codings, func(name string) bool {
		return !slices.Contains([]string{"gzip", "x-gzip", "br", "zstd", "deflate"}, name)
	})
	var lent loans
	for _, coding := range slices.Backward(codings[max(0, len(codings)-maxCodings):]) {
		if body, err = lent.decoder(body, coding); err != nil {
			break
		}
	}
	return body, lent.giveBack, err
}

// loans are the functions that put decoders back in their pools.
type loans []func()

func borrow[T any](l *loans, pool *sync.Pool) T {
	item := pool.Get()
	*l = append(*l, func() { pool.Put(item) })
	return item.(T)
}

func (l loans) giveBack() {
	for _, put := range l {
		put()
	}
}

func (l *loans) decoder(body io.Reader, coding string) (io.Reader, error) {
	buffered := borrow[*bufio.Reader](l, &bufioReaders)
	buffered.Reset(body)
	head, err := buffered.Peek(sniffBytes)
	switch {
	case err != nil && err != io.EOF:
		return nil, err
	case bytes.HasPrefix(head, []byte(gzipMagic)):
		r := gzipMembers{borrow[*gzip.Reader](l, &gzipReaders), buffered}
		return r, r.next()
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		r := borrow[*zstd.Decoder](l, &zstdReaders)
		return r, r.Reset(buffered)
	case http.DetectContentType(head) != "application/octet-stream":
		return buffered, nil // text or an image; the codings below have no signature to go by
	case coding == "br":
		r := borrow[*brotli.Reader](l, &brotliReaders)
		return r, r.Reset(buffered)
	case coding == "deflate" && head[0]&0x0f == 8: // not asked for, but sent all the same
		return zlib.NewReader(buffered)
	case coding == "deflate":
		return flate.NewReader(buffered), nil
	}
	return buffered, nil
}

// gzipMembers reads one gzip member after another, and ignores what a script printed after the last.
type gzipMembers struct {
	member *gzip.Reader
	source *bufio.Reader
}

func (g gzipMembers) next() error {
	if head, _ := g.source.Peek(len(gzipMagic)); string(head) != gzipMagic {
		return io.EOF
	}
	err := g.member.Reset(g.source)
	g.member.Multistream(false)
	return err
}

func (g gzipMembers) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if n, err = g.member.Read(p); err == io.EOF {
			err = g.next()
		}
	}
	return n, err
}
