from prisec._core.link import Call, Link
from prisec._errors import PrisecError, Reason
from prisec._protocol.envelope import Envelope
from prisec._protocol.message_cipher import Opener
from prisec._protocol.replies import Refused, Reply

_BUSY_PAUSE = 200


class ProofCheck:
    """The gateway's word on one message, for a reader that cannot check the proof itself."""

    def __init__(self, link: Link, opener: Opener, envelope: Envelope, topic: str) -> None:
        self.opener = opener
        """An answer counts only for the key that it was asked under, since two keys can have one id."""
        self._link = link
        self._call: Call | None = None
        self._refusal: Reason | None = None
        self._passed = False
        try:
            self._request = opener.check_request(envelope, topic)
            self._call = link.ask(self._request, self._on_reply)
        except PrisecError as fault:
            self._refusal = fault.reason

    def has_passed(self) -> bool:
        """False while the answer is awaited."""
        if self._refusal:
            raise PrisecError(self._refusal)
        return self._passed

    def is_pending(self) -> bool:
        return self._call is not None

    def cancel(self) -> None:
        self._link.cancel(self._call)
        self._call = None

    def _on_reply(self, reply: Reply, _sent_at: float) -> None:
        self._call = None
        if not isinstance(reply, Refused):
            self._passed = True
        elif reply.reason is Reason.BUSY:
            self._call = self._link.ask(self._request, self._on_reply, self._link.now + _BUSY_PAUSE)
        else:
            self._refusal = reply.reason
