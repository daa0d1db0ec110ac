# Calls from OpenAI's clients to Ollama's own API. A field that has no rule here is rejected.

- from: createChatCompletion
  to: chat
  rules:
    - {from: /model, to: /model}
    - {from: /stream, to: /stream}
    - {from: /temperature, to: /options/temperature}
    - {from: /top_p, to: /options/top_p}
    - {from: /seed, to: /options/seed}
    - {from: /stop, to: /options/stop}
    - {from: [/max_completion_tokens, /max_tokens], to: /options/num_predict, first: true}
    - from: /messages/*/role
      to: /messages/*/role
      values: {developer: system, system: system, user: user, assistant: assistant, tool: tool}
    # Content is a text, a list of parts, or null beside calls of tools.
    - {from: /messages/*/content, to: /messages/*/content, unless: [/messages/*/content/*/text, {/messages/*/content: null}]}
    - {from: /messages/*/content/*/text, to: /messages/*/content, join: "\n", lossy: true}
    - {from: /messages/*/content/*/type, drop: true, when: {/messages/*/content/*/type: text}}
    - {from: /messages/*/content, drop: true, when: {/messages/*/content: null}}
    - {to: /messages/*/content, value: ""}
    - {from: /messages/*/tool_calls/*/function/name, to: /messages/*/tool_calls/*/function/name}
    - {from: /messages/*/tool_calls/*/function/arguments, to: /messages/*/tool_calls/*/function/arguments, decode: json}
    - {from: /messages/*/tool_calls/*/type, drop: true}
    # Ollama pairs a call with its result by their order.
    - {from: /messages/*/tool_calls/*/id, drop: true}
    - {from: /messages/*/tool_call_id, drop: true}
    - {from: /tools/*/type, to: /tools/*/type}
    - {from: /tools/*/function/name, to: /tools/*/function/name}
    - {from: /tools/*/function/description, to: /tools/*/function/description}
    - {from: /tools/*/function/parameters, to: /tools/*/function/parameters}

- from: createEmbedding
  to: embed
  rules:
    - {from: /model, to: /model}
    # /input follows its mapping. A rule would cast token ids to text.
    - {from: /dimensions, to: /dimensions}
    - {from: /encoding_format, drop: true, when: {/encoding_format: float}}

- from: listModels
  to: list
