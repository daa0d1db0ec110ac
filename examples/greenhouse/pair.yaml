source:
  schema: sensor.yaml
target:
  schema: controller.yaml
