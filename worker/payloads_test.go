package worker

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"

	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/testing/testkit"
)

func TestPayloadsAreReadAsByTheSDK(t *testing.T) {
	type payload struct {
		contract.CheckResult
		Backoff time.Duration
		Raw     json.RawMessage
	}
	for _, text := range []string{
		`{"state":{"name":"a\u00e9\ud83d","schedule":{"next_check_at":"2027-01-02T03:04:05.678+01:00","held_until":null}}}`,
		`{"STATE":{"Name":"in another case","name":"twice","unknown":[1,{}]}}`,
		`{"again":{"tried":["browser"],"due":"2027-01-02T03:04:05Z"},"Backoff":1500000000,"Raw":{"a": 1}}`,
		"{\"state\":{\"name\":\"\xff\"}}", `null`, `{}`,
		`{"state":{"version":"1"}}`, `{"state":`, `[]`, `{} {}`, ``,
	} {
		encoded := &commonpb.Payload{Metadata: map[string][]byte{converter.MetadataEncoding: []byte(converter.MetadataEncodingJSON)}, Data: []byte(text)}
		var got, want payload
		err, wantErr := newDataConverter().FromPayload(encoded, &got), converter.GetDefaultDataConverter().FromPayload(encoded, &want)
		if (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v and %v, not %+v and %v", text, got, err, want, wantErr)
		}
	}
}

func TestPayloadsAreWrittenAsByTheSDK(t *testing.T) {
	values := []any{nil, []byte("bytes"), "<text>", contract.FeedState{Name: "a.test/feed"}, &commonpb.WorkflowType{Name: "Feed"}}
	got, want := testkit.Must(newDataConverter().ToPayloads(values...)), testkit.Must(converter.GetDefaultDataConverter().ToPayloads(values...))
	if !got.Equal(want) {
		t.Errorf("got %v, not %v", got, want)
	}
}
