# A Mandrill message as a SendGrid one.
- from: message
  to: message
  rules:
    - {from: /key, drop: true}
    - {from: /message/from_email, to: /from/email}
    - {from: /message/from_name, to: /from/name}
    - {from: /message/subject, to: /subject}
    - {from: /message/to/*, to: /personalizations/0/to/*, when: {/message/to/*/type: to}}
    - {from: /message/to/*, to: /personalizations/0/cc/*, when: {/message/to/*/type: cc}}
    - {from: /message/to/*, to: /personalizations/0/bcc/*, when: {/message/to/*/type: bcc}}
    - {from: /message/to/*/type, drop: true, when: {/message/to/*/type: {one_of: [to, cc, bcc]}}}
    - {from: /message/text, to: /content/-/value, beside: {type: text/plain}}
    - {from: /message/html, to: /content/-/value, beside: {type: text/html}}
    - {from: /message/headers, to: /headers}
    - from: /message/headers/Reply-To
      to: [/reply_to_list/-/name, /reply_to_list/-/email]
      split: ", "
      parse: ["{name} <{email}>", "{email}"]
      quote: true
    - {from: /message/attachments/*/content, to: /attachments/*/content}
    - {from: /message/attachments/*/name, to: /attachments/*/filename}
    - {from: /message/attachments/*/type, to: /attachments/*/type, parse: ["{type}; charset={_}", "{type}"]}
    - {from: /message/metadata, to: /custom_args}
    - {from: /message/tags, to: /categories}
    - {from: /message/track_clicks, to: /tracking_settings/click_tracking/enable}
    - {from: /message/track_opens, to: /tracking_settings/open_tracking/enable}
    - {from: /send_at, to: /send_at, from_format: "%Y-%m-%d %H:%M:%S", from_zone: UTC, to_format: epoch-s}
