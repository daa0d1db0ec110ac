# Ollama's replies, in OpenAI's words. Ollama gives no ids, so fixed ones stand in.

- from: ChatResponse
  to: CreateChatCompletionResponse
  rules:
    - {to: /id, value: chatcmpl-0}
    - {to: /object, value: chat.completion}
    - {from: /model, to: /model}
    - {from: /created_at, to: /created, from_format: iso8601, to_format: epoch-s, round: down}
    - {to: /choices/0/index, value: 0}
    - {to: /choices/0/logprobs, value: null}
    - {from: /message/role, to: /choices/0/message/role}
    - {from: /message/content, to: /choices/0/message/content}
    - {to: /choices/0/message/refusal, value: null}
    - {from: /done, drop: true, when: {/done: true}}
    - {from: /done_reason, to: /choices/0/finish_reason, values: {stop: stop, length: length}, unless: /message/tool_calls/0}
    - when: /message/tool_calls/0
      rules:
        - {from: /done_reason, to: /choices/0/finish_reason, values: {stop: tool_calls, length: length}}
        - {from: /message/tool_calls/*/function/name, to: /choices/0/message/tool_calls/*/function/name}
        - {from: /message/tool_calls/*/function/arguments, to: /choices/0/message/tool_calls/*/function/arguments, encode: json}
        - {to: /choices/0/message/tool_calls/*/type, value: function}
        - {to: /choices/0/message/tool_calls/0/id, value: call_0}
    # A reply with more than three calls is rejected.
    - {to: /choices/0/message/tool_calls/1/id, value: call_1, when: /message/tool_calls/1}
    - {to: /choices/0/message/tool_calls/2/id, value: call_2, when: /message/tool_calls/2}
    - {from: /prompt_eval_count, to: /usage/prompt_tokens}
    - {from: /eval_count, to: /usage/completion_tokens}
    - {from: [/prompt_eval_count, /eval_count], to: /usage/total_tokens, compute: prompt_eval_count + eval_count}
    - {from: /total_duration, drop: true}
    - {from: /load_duration, drop: true}
    - {from: /prompt_eval_duration, drop: true}
    - {from: /eval_duration, drop: true}

# A stream that calls a tool is rejected: it has no rules yet.
- from: ChatStreamEvent
  to: CreateChatCompletionStreamResponse
  rules:
    - {to: /id, value: chatcmpl-0}
    - {to: /object, value: chat.completion.chunk}
    - {from: /model, to: /model}
    - {from: /created_at, to: /created, from_format: iso8601, to_format: epoch-s, round: down}
    - {to: /choices/0/index, value: 0}
    - {from: /message/role, to: /choices/0/delta/role}
    - {from: /message/content, to: /choices/0/delta/content}
    - {from: /done_reason, to: /choices/0/finish_reason, values: {stop: stop, length: length}}
    - {to: /choices/0/finish_reason, value: null}
    - {from: /done, drop: true}
    - {from: /total_duration, drop: true}
    - {from: /load_duration, drop: true}
    - {from: /prompt_eval_count, drop: true}
    - {from: /prompt_eval_duration, drop: true}
    - {from: /eval_count, drop: true}
    - {from: /eval_duration, drop: true}

- from: EmbedResponse
  to: CreateEmbeddingResponse
  rules:
    - {to: /object, value: list}
    - {from: /model, to: /model}
    - {from: /embeddings/*, to: /data/*/embedding}
    - {to: /data/*/object, value: embedding}
    - {to: /data/*/index, number_from: 0}
    - {from: /prompt_eval_count, to: /usage/prompt_tokens}
    - {from: /prompt_eval_count, to: /usage/total_tokens}
    - {from: /total_duration, drop: true}
    - {from: /load_duration, drop: true}

- from: ListResponse
  to: ListModelsResponse
  rules:
    - {to: /object, value: list}
    - {from: /models/*/name, to: /data/*/id}
    - {from: /models/*/modified_at, to: /data/*/created, from_format: iso8601, to_format: epoch-s, round: down}
    - {to: /data/*/object, value: model}
    - {to: /data/*/owned_by, value: library}
    - {from: /models, drop: true}
