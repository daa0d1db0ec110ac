title: climate
type: object
required: [temperature, windSpeed]
properties:
  temperature: {type: number, minimum: -40, maximum: 60, x-unit: °C}
  windSpeed: {type: number, x-unit: m/s}
  remark: {type: string}
