package contract

import "strings"

// Temporal refuses summaries much longer than this.
const maxLabel = 200

// markup swaps what Markdown or HTML would act on for look-alikes.
var markup = strings.NewReplacer("<", "‹", ">", "›", "[", "(", "]", ")", "`", "'", "*", "∗", "\n", " ")

// Literal makes text fit for a summary, which the Web UI renders as Markdown.
func Literal(text string) string {
	if text = markup.Replace(text); len(text) > maxLabel {
		return strings.ToValidUTF8(text[:maxLabel-len("…")], "") + "…"
	}
	return text
}
