source:
  schema: ../apis/openai.yaml
target:
  schema: ../apis/ollama.yaml
operations:
  - createChatCompletion
  - createEmbedding
  - listModels
