"""The ASGI application: routes, access control, metrics and request scheduling."""
