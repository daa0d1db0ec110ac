# A SendGrid message with one personalization as a Postmark one.
- from: message
  to: message
  rules:
    - from: [/from/name, /from/email]
      to: /From
      template: &mailbox ["{name} <{email}>", "{email}"]
      quote: ","
    - from: [/personalizations/0/to/*/name, /personalizations/0/to/*/email]
      to: /To
      template: *mailbox
      join: ", "
      quote: true
    - from: [/personalizations/0/cc/*/name, /personalizations/0/cc/*/email]
      to: /Cc
      template: *mailbox
      join: ", "
      quote: true
    - from: [/personalizations/0/bcc/*/name, /personalizations/0/bcc/*/email]
      to: /Bcc
      template: *mailbox
      join: ", "
      quote: true
    - {from: [/reply_to_list/*/name, /reply_to_list/*/email], to: /ReplyTo, template: *mailbox, join: ", ", quote: true}
    - {from: /subject, to: /Subject}
    - {from: /content/*/value, to: /TextBody, when: {/content/*/type: text/plain}}
    - {from: /content/*/value, to: /HtmlBody, when: {/content/*/type: text/html}}
    - {from: /content/*/type, drop: true}
    - {from: /headers, to: /Headers, to_pairs: [Name, Value]}
    - {from: /attachments/*/content, to: /Attachments/*/Content}
    - {from: /attachments/*/filename, to: /Attachments/*/Name}
    - from: /attachments/*/type
      to: /Attachments/*/ContentType
      values: {application/pdf: application/pdf, text/csv: 'text/csv; charset="utf-8"'}
    - {from: /custom_args, to: /Metadata}
    - {from: /categories/0, to: /Tag}
    - {from: /tracking_settings/click_tracking/enable, to: /TrackLinks, values: {true: HtmlAndText, false: None}}
    - {from: /tracking_settings/open_tracking/enable, to: /TrackOpens}
