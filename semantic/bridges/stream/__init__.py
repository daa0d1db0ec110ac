"""The gate between two topics of a broker. Its interface is the command `semantic stream`; the modules are internal.

`bridge` asks for the extra that the broker's address needs.
"""
