# Calls from Resend's clients to SendGrid. A field that has no rule here is rejected.

- from: emails/send
  to: POST_mail-send
  rules:
    - {from: /from, to: [/from/name, /from/email], parse: &address ["{name} <{email}>", "{email}"], quote: true}
    - {from: /to/*, to: [/personalizations/0/to/*/name, /personalizations/0/to/*/email], parse: *address, quote: true}
    - {from: /cc/*, to: [/personalizations/0/cc/*/name, /personalizations/0/cc/*/email], parse: *address, quote: true}
    - {from: /bcc/*, to: [/personalizations/0/bcc/*/name, /personalizations/0/bcc/*/email], parse: *address, quote: true}
    - {from: /reply_to/*, to: [/reply_to_list/*/name, /reply_to_list/*/email], parse: *address, quote: true}
    - {from: /subject, to: /subject}
    # SendGrid wants the plain text first.
    - {from: /text, to: /content/-/value, beside: {type: text/plain}}
    - {from: /html, to: /content/-/value, beside: {type: text/html}}
    - {from: /headers, to: /headers}
    - {from: /scheduled_at, to: /send_at, from_format: iso8601, to_format: epoch-s}
