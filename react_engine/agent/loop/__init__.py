"""The loop. It does no I/O: it yields events and requests, and a driver sends back the answer to each request."""
