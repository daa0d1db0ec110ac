# An OpenAI chat request as an Ollama one.
- from: message
  to: message
  rules:
    - {from: /model, to: /model}
    - {from: /messages, to: /messages}
    - {from: /messages/*/content, drop: true, when: {/messages/*/content: null}}
    - {to: /messages/*/content, value: ""}
    - {to: /messages/*/images, value: []}
    - {from: /messages/*/tool_calls/*/type, drop: true}
    - from: /messages/*/tool_calls/*/function/arguments
      to: /messages/*/tool_calls/*/function/arguments
      decode: json
    - {from: /tools, to: /tools}
    - {from: /response_format/type, to: /format, values: {json_object: json}}
    - {from: [/max_completion_tokens, /max_tokens], to: /options/num_predict, first: true}
    - {from: /frequency_penalty, to: /options/repeat_penalty}
    - {from: /seed, to: /options/seed}
    - {from: /stop/*, to: /options/stop/*}
    - {from: /temperature, to: /options/temperature}
    - {from: /top_p, to: /options/top_p}
    - {to: /options, value: {}}
    - {to: /stream, value: false}
