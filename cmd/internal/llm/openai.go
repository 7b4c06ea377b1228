package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"dedupe/cmd/internal/memo"

	"github.com/sashabaranov/go-openai"
)

// openAIModel matches OpenAI's own models, which want the same fields behind a gateway
// as at home. A gateway puts its own prefix before the name.
var openAIModel = memo.Regexp(`(^|[/.])(o\d|gpt-\d)`)

// openAI speaks Chat Completions and Embeddings, to OpenAI or a compatible server.
type openAI struct {
	*server
	// These are set for a reasoning model, which may go by any name.
	noTemperature, noMaxTokens atomic.Bool
}

func newOpenAI(cfg Config, at endpoint) *openAI {
	o := &openAI{server: newServer(cfg, at)}
	o.noTemperature.Store(o.hosted())
	o.noMaxTokens.Store(o.hosted())
	return o
}

func (o *openAI) hosted() bool { return o.vendor || openAIModel().MatchString(o.model) }

func (o *openAI) sdk(client openai.HTTPDoer) *openai.Client {
	config := openai.DefaultConfig(o.key)
	config.BaseURL, config.HTTPClient = o.base, client
	return openai.NewClientWithConfig(config)
}

func (o *openAI) ask(ctx context.Context, r Request) (reply, error) {
	resp, err := o.completeAsAccepted(ctx, r)
	if err != nil {
		return reply{}, err
	}
	if len(resp.Choices) == 0 {
		return reply{}, o.unreadable("it has no choices")
	}
	if resp.SystemFingerprint == "fp_ollama" && looksCut(r, resp.Usage.PromptTokens) {
		return reply{}, fmt.Errorf("%w: Ollama read only %d tokens; use ollama:%s, which sets the context", ErrTooLong, resp.Usage.PromptTokens, o.model)
	}
	choice := resp.Choices[0]
	got := reply{Text: choice.Message.Content, inputTokens: resp.Usage.PromptTokens, outputTokens: resp.Usage.CompletionTokens}
	for _, part := range choice.Message.MultiContent {
		got.Text += part.Text
	}
	switch {
	case choice.FinishReason == "error":
		return reply{}, fmt.Errorf("%s failed while it wrote the reply", o.host)
	case choice.Message.Refusal != "" || choice.FinishReason == openai.FinishReasonContentFilter:
		got.Declined = refused
	case choice.FinishReason == openai.FinishReasonLength:
		got.Declined = cutOff
	}
	return got, nil
}

// completeAsAccepted asks again without each setting that the server refuses, and remembers that.
func (o *openAI) completeAsAccepted(ctx context.Context, r Request) (openai.ChatCompletionResponse, error) {
	for {
		temperature, maxTokens := !o.noTemperature.Load(), !o.noMaxTokens.Load()
		resp, err := o.complete(ctx, r, temperature, maxTokens)
		refuses := func(setting string) bool {
			return errors.Is(err, ErrPermanent) && strings.Contains(strings.ToLower(err.Error()), setting)
		}
		switch {
		case maxTokens && refuses("max_tokens"):
			o.noMaxTokens.Store(true)
		case temperature && refuses("temperature"):
			o.noTemperature.Store(true)
		default:
			return resp, err
		}
	}
}

// looksCut guesses whether Ollama's compatible API cut the prompt to fit, which
// it tells only its log. The count then equals a context size, or is far too
// small for the text.
func looksCut(r Request, tokens int) bool {
	const contextStep = 2048
	return tokens >= contextStep && (tokens%contextStep == 0 || EstimateTokens(r.prompt()) > 2*tokens)
}

func (o *openAI) complete(ctx context.Context, r Request, temperature, maxTokens bool) (openai.ChatCompletionResponse, error) {
	req := openai.ChatCompletionRequest{Model: o.model}
	if r.System != "" {
		req.Messages = append(req.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleSystem, Content: r.System})
	}
	req.Messages = append(req.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: r.User})
	if len(r.Schema) > 0 {
		req.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "reply", Strict: true, Schema: r.Schema},
		}
	}
	if !maxTokens {
		req.MaxCompletionTokens = hostedOutputTokens
	} else {
		req.MaxTokens = localOutputTokens //nolint:staticcheck // the only cap that Ollama and LM Studio know
	}
	extra := map[string]json.RawMessage{}
	if temperature {
		extra["temperature"] = json.RawMessage("0")
	}
	if o.host == "openrouter.ai" || strings.HasSuffix(o.host, ".openrouter.ai") {
		// By default it may pick a provider that ignores the schema, and cut the middle out of the prompt.
		extra["provider"] = json.RawMessage(`{"require_parameters":true}`)
		extra["plugins"] = json.RawMessage(`[{"id":"context-compression","enabled":false}]`)
		delete(extra, "temperature") // requiring it would rule out the models that take none
	}
	resp, err := o.sdk(withFields{o.server, extra}).CreateChatCompletion(ctx, req)
	if err != nil {
		return resp, o.fromSDK(err)
	}
	return resp, nil
}

// withFields adds to a request what the SDK cannot say, such as a temperature of zero.
type withFields struct {
	next   *server
	fields map[string]json.RawMessage
}

func (w withFields) Do(req *http.Request) (*http.Response, error) {
	var body map[string]json.RawMessage
	if err := json.NewDecoder(req.Body).Decode(&body); err != nil {
		return nil, err
	}
	maps.Copy(body, w.fields)
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(data)), int64(len(data))
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	return w.next.Do(req)
}

func (o *openAI) embed(ctx context.Context, texts []string) ([][]float32, int, error) {
	resp, err := o.sdk(o.server).CreateEmbeddings(ctx, openai.EmbeddingRequest{Model: openai.EmbeddingModel(o.model), Input: texts})
	if err != nil {
		return nil, 0, o.fromSDK(err)
	}
	// The order is not promised, and a server that leaves the index out keeps it.
	slices.SortStableFunc(resp.Data, func(a, b openai.Embedding) int { return a.Index - b.Index })
	vectors := make([][]float32, len(resp.Data))
	for i, item := range resp.Data {
		vectors[i] = item.Embedding
	}
	return vectors, resp.Usage.PromptTokens, nil
}
