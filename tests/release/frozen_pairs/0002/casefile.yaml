openapi: 3.1.0
info: {title: Casefile, version: "1"}
paths:
  /tickets:
    post:
      operationId: createTicket
      summary: Creates a support ticket.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [queue, title]
              properties:
                queue: {type: string, description: A path such as billing/refunds.}
                title: {type: string, description: A one-line summary of the problem.}
                status: {enum: [opened, closed]}
                estimate: {type: number, description: "The estimated effort, in hours."}
                schedule:
                  type: object
                  properties:
                    deadline: {type: string, format: date-time, description: When it is due.}
      responses:
        "201":
          description: Created.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Ticket"}
components:
  schemas:
    Ticket:
      type: object
      required: [number]
      properties:
        number: {type: integer, description: Identifies the ticket.}
        link: {type: string, description: The ticket's web page.}
