"""The HTTP service, installed as `semantic.api`. Its interface is the routes; the modules in here are internal."""
