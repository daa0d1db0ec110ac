# Rules for replies from casefile to helpdesk. A field with no rule and no accepted mapping is rejected.
# Settle each GAP with `semantic review --pair`, or here: complete and uncomment it, and delete `draft: true`.

- from: Ticket
  to: open_ticket_result
  rules:
    - {from: /number, to: /ticket_id}
    - {from: /etag, drop: true}
    # - {from: /link, drop: true}  # GAP: no counterpart; move, join or drop it
