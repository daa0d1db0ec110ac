source:
  name: helpdesk
  schema: helpdesk.json
target:
  name: casefile
  schema: casefile.yaml
  units: {createTicket.estimate: h}
  corrections:
    - target: $.components.schemas.Ticket.properties
      update: {etag: {type: string}}
operations:
  - open_ticket
