source:
  schema: ../apis/resend.yaml
target:
  schema: ../apis/sendgrid.json
operations:
  - emails/send
