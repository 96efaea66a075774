"""The bytes on the wire, as docs/protocol.md specifies them. Nothing here has state beyond one key."""
