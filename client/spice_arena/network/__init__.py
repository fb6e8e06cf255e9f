"""Talk to a server: HTTP and WebSocket over blocking sockets, through restarts and proxies."""
