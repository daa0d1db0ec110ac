$schema: https://json-schema.org/draft/2020-12/schema
$defs:
  delivery:
    type: object
    required: [distance]
    properties:
      distance: {type: number, x-unit: km}
  bid:
    type: object
    required: [time]
    properties:
      time: {type: number, x-unit: min}
