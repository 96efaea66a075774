"""Publishes one message and receives it. Arguments: the URL of a broker or of CoAP, and the phone's credentials."""

import sys
from queue import Queue

import prisec

with prisec.connect(sys.argv[1], prisec.Credentials.load(sys.argv[2])) as client:
    received: Queue[prisec.Message] = Queue()
    client.subscribe("home/+/files", received.put)
    client.publish("home/phone/files", b"21.5")
    message = received.get(timeout=10)
    print(message.writer, "says", message.payload.decode())
