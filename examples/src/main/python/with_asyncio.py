"""As publish_and_subscribe.py, with asyncio and the same arguments."""

import asyncio
import sys

import prisec


async def main(url: str, credentials: prisec.Credentials) -> None:
    received: asyncio.Queue[prisec.Message] = asyncio.Queue()
    async with prisec.aio.connect(url, credentials, on_rejection=print) as client:
        await client.subscribe("home/+/files", received.put)
        await client.publish("home/phone/files", b"21.5")
        message = await asyncio.wait_for(received.get(), 10)
        print(message.writer, "says", message.payload.decode())


asyncio.run(main(sys.argv[1], prisec.Credentials.load(sys.argv[2])))
