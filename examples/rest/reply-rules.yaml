- from: Ticket
  to: openRequest_result
  rules:
    - {from: /number, to: /id}
    - {from: /link, drop: true}
