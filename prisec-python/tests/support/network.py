"""Stand between a client and its server, to cut or lose what passes."""

import queue
import random
import select
import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion


class TcpProxy:
    def __init__(self, url):
        self.refusing = False
        self.swallowing = False
        self._target = ("127.0.0.1", urlsplit(url).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self.url = f"mqtt://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        while self._sockets:
            _end(self._sockets.pop())

    def close(self):
        _end(self._listener)
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                if self.refusing:
                    _end(near)
                    continue
                far = socket.create_connection(self._target)
                self._sockets += [near, far]
                for pair in (near, far), (far, near):
                    threading.Thread(target=self._copy, args=pair, daemon=True).start()

    def _copy(self, source, target):
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while data := source.recv(1 << 16):
                if not self.swallowing:
                    target.sendall(data)
            target.shutdown(socket.SHUT_WR)


def _end(sock):
    with suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)
    sock.close()


class LossyUdpProxy:
    """For one client. It loses a share of the datagrams in each direction, and sends as many twice."""

    def __init__(self, url, share):
        self._near, self._far = socket.socket(type=socket.SOCK_DGRAM), socket.socket(type=socket.SOCK_DGRAM)
        self._near.bind(("127.0.0.1", 0))
        self._far.connect(("127.0.0.1", urlsplit(url).port))
        self.url = f"coap://127.0.0.1:{self._near.getsockname()[1]}"
        self.lost = 0
        self._open = True
        self._thread = threading.Thread(target=self._relay, args=(share, random.Random(1)), daemon=True)
        self._thread.start()

    def close(self):
        self._open = False
        self._thread.join()
        self._near.close()
        self._far.close()

    def _relay(self, share, chance):
        client = None
        while self._open:
            for source in select.select([self._near, self._far], [], [], 0.05)[0]:
                data, sender = source.recvfrom(1 << 16)
                client = sender if source is self._near else client
                copies = chance.choices([0, 2, 1], [share, share, 1 - 2 * share])[0]
                self.lost += copies == 0
                for _ in range(copies):
                    _ = self._far.send(data) if source is self._near else self._near.sendto(data, client)


class Eavesdropper:
    """A plain MQTT client, which sees what the broker sees."""

    def __init__(self, url, topic_filter):
        self.seen = queue.Queue()
        subscribed = threading.Event()
        self._paho = Client(CallbackAPIVersion.VERSION2)
        self._paho.on_message = lambda _client, _data, message: self.seen.put(bytes(message.payload))
        self._paho.on_subscribe = lambda *_: subscribed.set()
        self._paho.connect("127.0.0.1", urlsplit(url).port)
        self._paho.subscribe(topic_filter, qos=1)
        self._paho.loop_start()
        assert subscribed.wait(30)

    def publish(self, topic, payload):
        self._paho.publish(topic, payload, qos=1).wait_for_publish(30)

    def close(self):
        self._paho.disconnect()
        self._paho.loop_stop()
