package contract

import "strings"

// maxLabel keeps a summary inside Temporal's limit of 400 bytes, encoding included.
const maxLabel = 240

// markup swaps what Markdown or HTML would act on for look-alikes.
var markup = strings.NewReplacer("<", "‹", ">", "›", "[", "(", "]", ")", "`", "'", "*", "∗", "\n", " ")

// Literal makes text fit for a summary, which the Web UI renders as Markdown.
func Literal(text string) string {
	if text = markup.Replace(text); len(text) > maxLabel {
		return strings.ToValidUTF8(text[:maxLabel-len("…")], "") + "…"
	}
	return text
}
