package io.dispatchery.backend.launch;

import io.dispatchery.api.backend.SchedulerBackend;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds an answer for {@link SchedulerBackend#driverHost}. This machine's name will not do, since it may be loopback. */
public final class DriverAddress {
    private static final int ANY_PORT = 9;

    private DriverAddress() {}

    /**
     * The address by which this machine reaches a cluster's manager. If the manager is on this machine, or is not known,
     * the address of the first network interface.
     */
    public static Optional<String> towards(String managerHost) {
        // An interface's IPv6 address ends in that interface's name, which means nothing on another machine.
        return route(managerHost)
                .or(DriverAddress::firstInterface)
                .map(address -> address.getHostAddress().replaceFirst("%.*", ""));
    }

    /** Connecting a datagram socket picks a route and sends nothing. */
    private static Optional<InetAddress> route(String host) {
        try {
            InetAddress manager = InetAddress.getByName(host);
            if (!isShared(manager)) {
                return Optional.empty();
            }
            try (DatagramSocket socket = new DatagramSocket(null)) {
                socket.connect(new InetSocketAddress(manager, ANY_PORT));
                return Optional.of(socket.getLocalAddress()).filter(DriverAddress::isShared);
            }
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static Optional<InetAddress> firstInterface() {
        try {
            List<NetworkInterface> interfaces = Collections.list(NetworkInterface.getNetworkInterfaces());
            interfaces.sort(Comparator.comparingInt(NetworkInterface::getIndex));
            for (NetworkInterface candidate : interfaces) {
                Optional<InetAddress> address = candidate
                        .inetAddresses()
                        .filter(DriverAddress::isShared)
                        .min(Comparator.comparing(Inet6Address.class::isInstance));
                if (address.isPresent() && candidate.isUp()) {
                    return address;
                }
            }
            return Optional.empty();
        } catch (SocketException e) {
            return Optional.empty();
        }
    }

    private static boolean isShared(InetAddress address) {
        return !address.isLoopbackAddress() && !address.isAnyLocalAddress() && !address.isLinkLocalAddress();
    }
}
