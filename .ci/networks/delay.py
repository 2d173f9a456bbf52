"""usage: delay.py MILLISECONDS DEVICE...

Stands in for netem, which not every kernel has. It makes these TUN devices, prints a line, and passes each IPv4 packet
on after the delay: to the first device if its destination ends in .1, and so on. A single device is a mirror, where a
packet comes back with its two addresses swapped. That leaves its checksums right.
"""

import collections
import fcntl
import os
import select
import struct
import sys
import time

TUNSETIFF = 0x400454CA
IFF_TUN = 0x0001
IFF_NO_PI = 0x1000


def make_device(name):
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TUN | IFF_NO_PI))
    return device


def deliver(packet, devices):
    if len(devices) == 1:
        os.write(devices[0], packet[:12] + packet[16:20] + packet[12:16] + packet[20:])
    elif 1 <= packet[19] <= len(devices):
        os.write(devices[packet[19] - 1], packet)


def relay(delay, devices):
    in_flight = collections.deque()
    while True:
        timeout = max(0, in_flight[0][0] - time.monotonic()) if in_flight else None
        for device in select.select(devices, [], [], timeout)[0]:
            packet = os.read(device, 65536)
            if packet[0] >> 4 == 4:
                in_flight.append((time.monotonic() + delay, packet))
        while in_flight and in_flight[0][0] <= time.monotonic():
            deliver(in_flight.popleft()[1], devices)


made = [make_device(name) for name in sys.argv[2:]]
print("ready", flush=True)
relay(float(sys.argv[1]) / 1000, made)
