# SendGrid's reply, in Resend's words. The HTTP proxy reads it from a header.

- from: POST_mail-send_result
  to: SendEmailResponse
  rules:
    - {from: /X-Message-Id, to: /id}
