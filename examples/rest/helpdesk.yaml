# The API that a program was written for, by an invented vendor.
openapi: 3.1.0
info: {title: Helpdesk, version: "1"}
paths:
  /teams/{team}/requests:
    post:
      operationId: openRequest
      parameters:
        - {name: team, in: path, required: true, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [subject]
              properties:
                subject: {type: string}
      responses:
        "200":
          description: Opened.
          content:
            application/json:
              schema:
                type: object
                required: [id]
                properties:
                  id: {type: string}
