import asyncio

from prisec._core.outgoing import Outgoing
from prisec._mqtt.connection import Connection
from prisec._mqtt.gateway_link import GatewayLink
from prisec._mqtt.login import BrokerSession
from prisec._mqtt.reconnecting import Reconnecting
from prisec._protocol.envelope import MessageType
from prisec._settings import Will, to_bytes


class WillConnection:
    """Keeps a will at the broker that its readers can open. Only a CONNECT can change it, so it has its own."""

    def __init__(self, link: GatewayLink, will: Will) -> None:
        self.connections = Reconnecting(link.host, self._open)
        self._link = link
        self._topic, self._payload = will.topic, to_bytes(will.payload)
        self._session = BrokerSession.clean()

    async def _open(self) -> Connection:
        link = self._link
        will = Outgoing(self._topic, self._payload, MessageType.WILL, device=link.host.device)
        link.host.post(link.host.session.seal_will, will, self.connections.replace)
        await asyncio.wrap_future(will.outcome)
        if refusal := link.refusal_to_carry(self._topic):
            raise refusal
        # A lost connection is taken over, so that its will fires now and not when the broker misses it.
        if self.connections.current:
            self._session = BrokerSession.clean()
        connection = await Connection.open(link.settings, self._session, (link.prefix + self._topic, will.envelope))
        connection.set_reading(True)
        return connection
