# Rules for calls from helpdesk to casefile. A field with no rule and no accepted mapping is rejected.
# Settle each GAP with `semantic review --pair`, or here: complete and uncomment it, and delete `draft: true`.

- from: open_ticket
  to: createTicket
  rules:
    - {from: /state, to: /status, values: {OPEN: opened, CLOSED: closed}}
    - {from: [/team, /board], join: /, to: /queue}
    - {from: /api_key, drop: true}
    # - {from: /deadline, to: /schedule/deadline, from_format: epoch-s, to_format: iso8601}  # GAP: GUESS: the mapping waits for review (0.96); they hold different types of value: one is an integer, the other a date and time with an offset such as 2030-01-01T12:00:00Z; the unit of deadline is only a hint: s, from the phrase “in seconds”, though it seems to be a point in time rather than a duration
