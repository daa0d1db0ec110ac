# The tools that a client was written for, by another invented vendor.
tools:
  - name: estimate_trip
    description: Estimates the time of a trip.
    inputSchema:
      type: object
      required: [length_km]
      properties:
        length_km: {type: number}
    outputSchema:
      type: object
      required: [duration_minutes]
      properties:
        duration_minutes: {type: number}
