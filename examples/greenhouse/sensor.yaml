title: reading
type: object
required: [temp, wind]
properties:
  temp: {type: number, x-unit: °F}
  wind: {type: number, minimum: 0, x-unit: mph}
  note: {type: string}
