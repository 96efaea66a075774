"""Bodies that are larger than one datagram."""

from aiocoap import Code, Message

from prisec._coap.endpoint import MID_TRANSFER_SECONDS, Endpoint, Exchange, new_request
from prisec._core.transport import Outcome
from prisec._errors import PrisecError, Reason
from prisec._protocol.envelope import MAX_OVERHEAD_BYTES
from prisec._protocol.suites import MAX_PAYLOAD_BYTES
from prisec._topics import MAX_BYTES as MAX_TOPIC_BYTES

_MOST_BLOCKS = 1 << 20  # A block option counts in 20 bits.
_MAX_NOTIFICATION_BYTES = 2 + MAX_TOPIC_BYTES + MAX_OVERHEAD_BYTES + MAX_PAYLOAD_BYTES


async def upload(
    endpoint: Endpoint, topic: str, envelope: bytes, *, tag: bytes, exponent: int, seconds: float
) -> Outcome | PrisecError:
    """Blocks have 16 << `exponent` bytes. `tag` keeps a late block of an earlier upload out of this one."""
    if len(envelope) > _MOST_BLOCKS * (16 << exponent):
        return PrisecError(Reason.TOO_LARGE, "it has more blocks than CoAP can count; raise block_size")
    sent = 0
    while True:
        size = 16 << exponent
        request = new_request(Code.POST, "ps", *topic.split("/"), payload=envelope[sent : sent + size])
        more = sent + size < len(envelope)
        if len(envelope) > size:
            request.opt.block1, request.opt.request_tag = (sent // size, more, exponent), [tag]
            request.opt.size1 = None if sent else len(envelope)
        exchange = await endpoint.ask(request, MID_TRANSFER_SECONDS if sent else seconds)
        response = exchange.response
        if not (more and response and response.code is Code.CONTINUE and response.opt.block1):
            return _outcome_of(exchange, is_whole=not more)
        sent += size
        exponent = min(exponent, response.opt.block1.size_exponent)


async def download(endpoint: Endpoint, first: Message) -> bytes | None:
    """Fetches the rest of a notification. If that fails, the gateway gets no receipt and sends the message again."""
    body, response = bytearray(), first
    while (block := response.opt.block2) and block.start == len(body) and response.opt.etags == first.opt.etags:
        body += response.payload
        if not block.more:
            return bytes(body)
        if len(body) > _MAX_NOTIFICATION_BYTES or block.block_number + 1 >= _MOST_BLOCKS:
            break
        request = new_request(Code.FETCH, "ps")
        request.opt.block2 = (block.block_number + 1, False, block.size_exponent)
        following = (await endpoint.ask(request, MID_TRANSFER_SECONDS)).response
        if not following or not following.code.is_successful():
            break
        response = following
    return None


async def send_receipt(endpoint: Endpoint, first: Message) -> None:
    receipt = new_request(Code.FETCH, "ps")
    receipt.opt.etags = first.opt.etags
    await endpoint.ask(receipt, MID_TRANSFER_SECONDS)


def _outcome_of(exchange: Exchange, *, is_whole: bool) -> Outcome | PrisecError:
    """A gateway that is busy or has restarted forgets its answers, so an earlier copy may have got through."""
    response = exchange.response
    match response and response.code:
        case Code.CHANGED if is_whole:
            return Outcome.DELIVERED
        case Code.UNAUTHORIZED if not exchange.repeated:
            return Outcome.UNAUTHORIZED
        case Code.FORBIDDEN if response and not exchange.repeated:
            cause = response.payload[:200].decode(errors="replace")
            return PrisecError(
                Reason.BROKER_REFUSED, f"the gateway's broker refused it ({cause!r}); see the gateway's log"
            )
        case Code.REQUEST_ENTITY_TOO_LARGE:
            return PrisecError(Reason.TOO_LARGE)
        case Code.NOT_IMPLEMENTED:
            return PrisecError(Reason.NO_BROKER)
    return Outcome.LOST
