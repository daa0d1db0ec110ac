- from: openRequest
  to: createTicket
  rules:
    - {from: /team, to: /queue}
    - {from: /subject, to: /title}
