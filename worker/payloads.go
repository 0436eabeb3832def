package worker

import (
	"fmt"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
)

// newDataConverter reads and writes what the SDK's default does, but decodes JSON in about half the time.
func newDataConverter() converter.DataConverter {
	return converter.NewCompositeDataConverter(converter.NewNilPayloadConverter(), converter.NewByteSlicePayloadConverter(),
		converter.NewProtoJSONPayloadConverter(), converter.NewProtoPayloadConverter(), &jsonConverter{})
}

type jsonConverter struct{ converter.JSONPayloadConverter }

// likeEncodingJSON has that package's rules, without its first pass over the whole text.
var likeEncodingJSON = json.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

func (*jsonConverter) FromPayload(payload *commonpb.Payload, into any) error {
	if err := json.Unmarshal(payload.GetData(), into, likeEncodingJSON); err != nil {
		return fmt.Errorf("%w: %w", converter.ErrUnableToDecode, err)
	}
	return nil
}
