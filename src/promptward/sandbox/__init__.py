"""A loopback endpoint that stands between an application and its model."""
