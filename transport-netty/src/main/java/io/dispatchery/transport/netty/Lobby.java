package io.dispatchery.transport.netty;

import java.util.LinkedHashSet;
import java.util.Set;

/** Sockets that only wait for a peer, who may be a stranger. When it is full, a newcomer closes the oldest. */
final class Lobby {
    private static final int CAPACITY = 1024;

    private final Set<Socket> sockets = new LinkedHashSet<>();

    synchronized void enter(Socket socket) {
        if (!socket.closed().isDone() && sockets.add(socket) && sockets.size() > CAPACITY) {
            Socket oldest = sockets.iterator().next();
            sockets.remove(oldest);
            oldest.closeLater(null);
        }
    }

    synchronized void leave(Socket socket) {
        sockets.remove(socket);
    }
}
