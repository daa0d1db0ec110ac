source:
  schema: ../apis/openai.yaml
  corrections:
    - description: Each item of a stream but the last has null here.
      target: $.components.schemas.CreateChatCompletionStreamResponse.properties.choices.items.properties.finish_reason.type
      remove: true
    - target: $.components.schemas.CreateChatCompletionStreamResponse.properties.choices.items.properties.finish_reason
      update: {type: [string, "null"], enum: [null]}
target:
  schema: ../apis/ollama.yaml
  corrections:
    - description: The last item of a stream says why it ended, and what it took.
      target: $.components.schemas.ChatStreamEvent.properties
      update:
        done_reason: {type: string}
        total_duration: {type: integer}
        load_duration: {type: integer}
        prompt_eval_count: {type: integer}
        prompt_eval_duration: {type: integer}
        eval_count: {type: integer}
        eval_duration: {type: integer}
operations:
  - createChatCompletion
  - createEmbedding
  - listModels
