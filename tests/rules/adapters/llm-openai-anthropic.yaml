# An OpenAI chat request as an Anthropic one.
- from: message
  to: message
  rules:
    - {from: /model, to: /model}
    - when: {/messages/*/role: system}
      rules:
        - {from: /messages/*/role, drop: true}
        - {from: /messages/*/content, to: /system/-/text, beside: {type: text}}
    - when: {/messages/*/role: {one_of: [user, assistant]}}
      rules:
        - {from: /messages/*/role, to: /messages/*/role}
        - {from: /messages/*/content, to: /messages/*/content/-/text, beside: {type: text}, when: /messages/*/content}
        - {from: /messages/*/content, drop: true, when: {/messages/*/content: null}}
        - {from: /messages/*/tool_calls/*/type, to: /messages/*/content/-/type, values: {function: tool_use}}
        - {from: /messages/*/tool_calls/*/id, to: /messages/*/content/-/id}
        - {from: /messages/*/tool_calls/*/function/name, to: /messages/*/content/-/name}
        - {from: /messages/*/tool_calls/*/function/arguments, to: /messages/*/content/-/input, decode: json}
    - when: {/messages/*/role: tool}
      rules:
        - {from: /messages/*/role, to: /messages/*/role, values: {tool: user}}
        - {from: /messages/*/content, to: /messages/*/content/0/content, beside: {type: tool_result}}
        - {from: /messages/*/tool_call_id, to: /messages/*/content/0/tool_use_id}
    - {from: /tools/*/type, to: /tools/*/type, values: {function: custom}}
    - {from: /tools/*/function/name, to: /tools/*/name}
    - {from: /tools/*/function/description, to: /tools/*/description}
    - {from: /tools/*/function/parameters, to: /tools/*/input_schema}
    - {from: /tool_choice, to: /tool_choice/type, values: {auto: auto, required: any}, unless: /tool_choice/type}
    - {from: /tool_choice/type, to: /tool_choice/type, values: {function: tool}}
    - {from: /tool_choice/function/name, to: /tool_choice/name}
    - {from: [/max_completion_tokens, /max_tokens], to: /max_tokens, first: true}
    - {to: /max_tokens, value: 64000}
    - {from: /stop/*, to: /stop_sequences/*}
    - {from: /temperature, to: /temperature}
    - {from: /top_p, to: /top_p}
    - {from: /user, to: /metadata/user_id}
