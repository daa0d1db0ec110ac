"""The gate between two topics of a broker. Its interface is the command `semantic stream`; the modules are internal.

`bridge` asks for the extra that the broker's address needs.

It uses paho-mqtt and nats-py directly. aiomqtt 2.5 has no manual acknowledgement. FastStream 0.7 has, but its MQTT
client is in alpha, and it would save little, as sessions, flow control and refusals differ between the brokers.
"""
