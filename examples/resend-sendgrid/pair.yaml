source:
  schema: ../apis/resend.yaml
target:
  schema: ../apis/sendgrid.json
  corrections:
    - description: SendGrid answers with no body, and gives the message's id in this header.
      target: $.paths['/mail/send'].post.responses['202']
      update:
        content:
          application/json:
            schema: {type: object, properties: {X-Message-Id: {type: string}}}
operations:
  - emails/send
