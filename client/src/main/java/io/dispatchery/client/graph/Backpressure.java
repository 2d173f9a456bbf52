package io.dispatchery.client.graph;

/** Holds back those who add nodes faster than the cluster finishes them, so that the driver's heap lasts. Thread-safe. */
final class Backpressure {
    private static final int MAX_NODES = 100_000;

    /** A node that waits in the scheduler takes about 2 KiB, so the nodes get less than half of the heap. */
    private static final int HEAP_PER_NODE = 5 << 10;

    private final long mostNodes;
    private final long mostBytes;
    private long nodes;
    private long bytes;
    private volatile boolean full;

    Backpressure(long heapBytes) {
        this.mostNodes = Math.min(MAX_NODES, heapBytes / HEAP_PER_NODE);
        this.mostBytes = heapBytes / 4;
    }

    void await() throws InterruptedException {
        if (full) {
            synchronized (this) {
                while (full) {
                    wait();
                }
            }
        }
    }

    synchronized void add(long ownBytes) {
        nodes++;
        bytes += ownBytes;
        if (nodes >= mostNodes || bytes >= mostBytes) {
            full = true;
        }
    }

    /** Those who wait go on once there is room for many, so that they are not woken for each. */
    synchronized void remove(long ownBytes) {
        nodes--;
        bytes -= ownBytes;
        if (full && nodes <= mostNodes - mostNodes / 16 && bytes <= mostBytes - mostBytes / 16) {
            full = false;
            notifyAll();
        }
    }
}
