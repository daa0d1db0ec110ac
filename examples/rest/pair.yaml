source:
  schema: helpdesk.yaml
target:
  schema: ../joining/casefile.yaml
