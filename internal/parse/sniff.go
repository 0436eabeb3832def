package parse

import (
	"bytes"
	"encoding/binary"
	"net/http"
	"strings"

	"github.com/tidings-fetch/tidings/internal/parse/decode"
	"github.com/tidings-fetch/tidings/internal/parse/markup"
)

// sniffLength is how much of a body is looked at. It leaves room for a long opening comment.
const sniffLength = 16 << 10

// IsHTML reports whether src is a web page. The body outranks the Content-Type, which is often wrong.
func IsHTML(src Source) bool {
	text := opening(src.Body)
	scanner := markup.NewScanner(text)
	for t := scanner.Next(); t.Kind != markup.EOF; t = scanner.Next() {
		_, local := t.Split()
		switch {
		case isRoot(t), t.Kind == markup.Text && t.Offset == 0 && strings.HasPrefix(t.Raw, "{"):
			return false
		case local == "html" || local == "head" || local == "body", strings.EqualFold(t.Raw, "<!doctype html>"):
			return true
		}
	}
	sniffed := http.DetectContentType([]byte(text))
	return strings.HasPrefix(sniffed, "text/html") ||
		strings.HasPrefix(sniffed, "text/") && strings.Contains(strings.ToLower(src.ContentType), "html")
}

// ImageType returns the media type of body if its content shows it to be an image.
func ImageType(body []byte) (mediaType string, ok bool) {
	switch mediaType = http.DetectContentType(body); {
	case mediaType == "image/x-icon": // its signature is too short to trust, so look for the first picture
		ok = len(body) > 22 && body[4] > 0 && uint64(binary.LittleEndian.Uint32(body[18:])) < uint64(len(body))
	case mediaType == "image/bmp": // any text may start with "BM", but no text goes on with zeros
		ok = len(body) > 26 && bytes.Equal(body[15:18], []byte{0, 0, 0})
	case strings.HasPrefix(mediaType, "image/"):
		ok = true
	case isAVIF(body):
		mediaType, ok = "image/avif", true
	default:
		mediaType, ok = "image/svg+xml", isSVG(body)
	}
	if !ok {
		return "", false
	}
	return mediaType, true
}

// isAVIF looks for the brand in the file type box.
func isAVIF(body []byte) bool {
	if len(body) < 16 || string(body[4:8]) != "ftyp" {
		return false
	}
	box := body[:min(uint64(binary.BigEndian.Uint32(body)), uint64(len(body)))]
	return bytes.Contains(box, []byte("avif")) || bytes.Contains(box, []byte("avis"))
}

// isSVG asks for <svg> as the root, since error pages have pictures in them too.
func isSVG(body []byte) bool {
	scanner := markup.NewScanner(opening(body))
	for {
		t := scanner.Next()
		if t.Kind == markup.Comment || t.Kind == markup.Text && strings.TrimSpace(t.Raw) == "" {
			continue
		}
		_, local := t.Split()
		return t.Kind == markup.Start && local == "svg"
	}
}

// opening returns the start of a body as text.
func opening(body []byte) string {
	text, _ := decode.Text(body[:min(len(body), sniffLength)], "")
	return strings.TrimSpace(text)
}
