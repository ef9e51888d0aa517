"""A session at the far end of any line that carries JSON and bytes. stage/web/controls.js is at the near end."""

from mlpviz.hosts.channel.channel import Channel, Send

__all__ = ["Channel", "Send"]
