package llm

import (
	"context"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

// anthropicAPI speaks the Messages API. It sends no sampling or thinking
// settings: each is an error on some current model.
type anthropicAPI struct {
	*server
	messages anthropic.MessageService
}

func newAnthropic(cfg Config, at endpoint) *anthropicAPI {
	s := newServer(cfg, at)
	// Unlike a whole SDK client, a lone service takes no address, header or
	// credential from the environment or from a profile on disk.
	options := []option.RequestOption{
		option.WithoutOpenTelemetry(),
		option.WithBaseURL(at.base + "/"),
		option.WithHTTPClient(s),
		option.WithMaxRetries(0), // the SDK's waits have no upper bound
		option.WithRequestTimeout(cfg.Timeout),
	}
	if at.key != "" {
		options = append(options, option.WithAPIKey(at.key))
	}
	return &anthropicAPI{s, anthropic.NewMessageService(options...)}
}

func (a *anthropicAPI) ask(ctx context.Context, r Request) (reply, error) {
	params := anthropic.MessageNewParams{
		Model:     a.model,
		MaxTokens: hostedOutputTokens,
		Messages:  []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(r.User))},
	}
	if r.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: r.System, CacheControl: anthropic.NewCacheControlEphemeralParam()}}
	}
	var options []option.RequestOption
	if len(r.Schema) > 0 {
		// The typed field is a map, which would sort the properties that the model writes in order.
		options = append(options,
			option.WithJSONSet("output_config.format.type", "json_schema"),
			option.WithJSONSet("output_config.format.schema", r.Schema))
	}
	message, err := a.messages.New(ctx, params, options...)
	if err != nil {
		return reply{}, a.fromSDK(err)
	}
	if message == nil || message.StopReason == "" {
		return reply{}, a.unreadable("it has no stop reason")
	}
	used := message.Usage
	got := reply{
		inputTokens:  int(used.InputTokens + used.CacheCreationInputTokens + used.CacheReadInputTokens),
		outputTokens: int(used.OutputTokens),
	}
	switch message.StopReason {
	case anthropic.StopReasonEndTurn, anthropic.StopReasonStopSequence:
		for _, block := range message.Content {
			if block.Type == "text" {
				got.Text += block.Text
			}
		}
	case anthropic.StopReasonRefusal:
		got.Declined = refused
	default:
		got.Declined = cutOff
	}
	return got, nil
}
