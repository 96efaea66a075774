import asyncio
from contextlib import closing

import pytest
from support.home import subscribe
from support.network import TcpProxy

import prisec
from prisec import PrisecError, Reason


def test_handlers_are_awaited_in_order_on_the_callers_loop(home, url):
    async def main():
        loop, received = asyncio.get_running_loop(), asyncio.Queue()
        async with prisec.aio.connect(url, home.credentials("both")) as client:

            async def handle(message):
                await asyncio.sleep(0.02 if message.payload == b"0" else 0)
                await client.publish(f"{home.state}/echo", message.payload)
                received.put_nowait((message.payload, asyncio.get_running_loop() is loop))

            await client.subscribe(f"{home.events}/#", handle)
            await asyncio.gather(*(client.publish(f"{home.events}/a", str(number)) for number in range(20)))
            return [await received.get() for _ in range(20)]

    assert asyncio.run(main()) == [(str(number).encode(), True) for number in range(20)]


def test_more_tasks_than_the_backlog_holds_keep_their_order(home):
    inbox = subscribe(home.connect("reader"), f"{home.events}/#")

    async def main():
        client = await prisec.aio.connect(home.gateway.mqtt, home.credentials("writer"))
        await asyncio.gather(*(client.publish(f"{home.events}/a", str(number)) for number in range(5000)))
        await client.close()

    asyncio.run(main())

    assert list(map(int, inbox.payloads(5000))) == list(range(5000))


def test_failures_reach_the_caller_and_the_listeners(home):
    async def main():
        told = asyncio.Queue()

        async def cancelled(_message):
            raise asyncio.CancelledError

        options = {"on_rejection": told.put, "on_handler_error": lambda _, failure: told.put(failure)}
        async with prisec.aio.connect(home.gateway.mqtt, home.credentials("both"), **options) as client:
            with pytest.raises(PrisecError, match="no channel covers"):
                await client.publish("no/such/channel", "x")
            assert (await client.subscribe("no/such/channel", print)).refusal is Reason.NO_CHANNEL
            assert (await told.get()).reason is Reason.NO_CHANNEL
            await client.subscribe(f"{home.events}/#", cancelled)
            for _ in range(2):
                await client.publish(f"{home.events}/a", "x")
                assert isinstance(await told.get(), asyncio.CancelledError)

    asyncio.run(main())


def test_a_cancelled_publish_is_never_sent(home):
    inbox = subscribe(home.connect("reader"), f"{home.events}/#")

    async def main(proxy):
        async with prisec.aio.connect(proxy.url, home.credentials("writer"), timeout=20) as client:
            await client.publish(f"{home.events}/a", "first")
            proxy.refusing = True
            proxy.cut()
            while not client._driver.transport.last_refusal():  # noqa: ASYNC110
                await asyncio.sleep(0.02)
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(client.publish(f"{home.events}/a", "unlock"), 0.5)
            proxy.refusing = False
            await client.publish(f"{home.events}/a", "lock")

    with closing(TcpProxy(home.gateway.mqtt)) as proxy:
        asyncio.run(main(proxy))

    assert inbox.payloads(2) == [b"first", b"lock"]


def test_a_handler_may_close_the_client_through_another_task(home):
    async def main():
        client = await asyncio.create_task(prisec.aio.connect(home.gateway.mqtt, home.credentials("both"), timeout=100))
        finished = asyncio.Event()

        async def handle(_message):
            await asyncio.gather(client.close())
            finished.set()

        await client.subscribe(f"{home.events}/#", handle)
        await client.publish(f"{home.events}/a", "x")
        await asyncio.wait_for(finished.wait(), 30)
        await client.close()

    asyncio.run(main())


def test_a_client_that_is_left_open_ends_with_its_loop(home):
    async def main():
        return await prisec.aio.connect(home.gateway.mqtt, home.credentials("device"))

    assert asyncio.run(main())._driver.ended.result(30) is None


def test_the_blocking_client_refuses_a_coroutine_function(home):
    async def handler(_message):
        pass

    with pytest.raises(TypeError, match=r"prisec\.aio\.connect"):
        home.connect("device").subscribe("#", handler)
