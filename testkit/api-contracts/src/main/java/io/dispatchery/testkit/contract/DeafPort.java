package io.dispatchery.testkit.contract;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** A TCP port on loopback whose backlog is full, so that it neither accepts nor refuses, like a host that is down. */
final class DeafPort implements AutoCloseable {
    private static final int MOST_CALLERS = 16;
    private static final int ANSWER_MILLIS = 100;

    private final ServerSocket server = new ServerSocket(0, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
    private final List<Socket> callers = new ArrayList<>();

    DeafPort() throws IOException {
        boolean answered = true;
        while (answered && callers.size() < MOST_CALLERS) {
            answered = call();
        }
    }

    private boolean call() {
        Socket caller = new Socket();
        callers.add(caller);
        try {
            caller.connect(server.getLocalSocketAddress(), ANSWER_MILLIS);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    int number() {
        return server.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        server.close();
        for (Socket caller : callers) {
            caller.close();
        }
    }
}
