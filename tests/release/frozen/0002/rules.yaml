- from: open_ticket
  to: createTicket
  rules:
    - {from: [/team, /board], to: /queue, join: /}
    - {from: /state, to: /status, values: {OPEN: opened, CLOSED: closed}}
    - {from: /deadline, to: /schedule/deadline, from_format: epoch-s, to_format: iso8601}
    - {from: /api_key, drop: true}
