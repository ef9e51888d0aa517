"""The ways in. A host carries bytes and draws controls, and holds no rule about the race."""
