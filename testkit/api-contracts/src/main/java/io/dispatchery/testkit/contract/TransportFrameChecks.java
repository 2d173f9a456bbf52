package io.dispatchery.testkit.contract;

import static io.dispatchery.api.transport.Connection.MAX_FRAME_BYTES;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The part of {@link TransportContract} that checks how an open connection carries frames. */
abstract class TransportFrameChecks extends TransportFixture {
    /** More than any sensible buffers hold together. */
    private static final int MAX_BUFFERED_CHUNKS = 2048;

    @Test
    @Rule(2)
    final void framesOfEverySizeArriveWholeAndInOrder() throws Exception {
        Ends ends = open();
        Random random = new Random(1);
        List<byte[]> frames = new ArrayList<>();
        for (int size : new int[] {0, 1, MAX_FRAME_BYTES, 0, 0, 3, CHUNK - 1, CHUNK, CHUNK + 1, MAX_FRAME_BYTES - 1}) {
            frames.add(new byte[size]);
        }
        random.ints(1_000, 0, 3_000).forEach(size -> frames.add(new byte[size]));
        for (byte[] frame : frames) {
            random.nextBytes(frame);
            ends.near().send(frame.clone());
            ends.far().send(frame.clone());
        }
        for (byte[] frame : frames) {
            assertArrayEquals(frame, ends.far().nextFrame());
            assertArrayEquals(frame, ends.near().nextFrame());
        }
    }

    @Test
    @Rule(3)
    final void nothingSentBeforeTheStartIsLost() throws Exception {
        Ends ends = connect();
        ends.near().start();
        for (int i = 0; i < 100; i++) {
            ends.near().send(numbered(i, 4));
        }
        ends.near().close();
        ends.near().awaitClosed();
        ends.far().start();
        expectNumbers(ends.far(), 100);
        ends.far().awaitClosed();
        assertEquals(List.of(), ends.far().nestedCalls);
    }

    @Test
    @Rule(3)
    final void callsNeitherOverlapNorNest() throws Exception {
        Ends ends = open();
        ends.far().reaction = frame -> ends.far().send(frame.clone());
        sendFromThreads(ends.near(), 4, 100, CHUNK / 4);
        for (int i = 0; i < 400; i++) {
            ends.near().nextFrame();
        }
        ends.near().close();
        for (ConnectionProbe end : List.of(ends.near(), ends.far())) {
            end.awaitClosed();
            assertEquals(List.of(), end.nestedCalls);
        }
    }

    @Test
    @Rule(4)
    final void threadsMaySendAtOnce() throws Exception {
        Ends ends = open();
        sendFromThreads(ends.near(), 4, 2_000, 100);
        int[] expected = new int[4];
        for (int i = 0; i < 8_000; i++) {
            int number = number(ends.far().nextFrame());
            assertEquals(expected[number % 4]++, number / 4);
        }
    }

    @Test
    @Rule(4)
    final void sendWorksOnAnInterruptedThreadAndAClosedConnection() throws Exception {
        Ends ends = open();
        Thread.currentThread().interrupt();
        try {
            ends.near().send(numbered(0, 4));
        } finally {
            assertTrue(Thread.interrupted(), "send cleared the interrupt");
        }
        ends.near().send(numbered(1, 4));
        expectNumbers(ends.far(), 2);
        ends.near().close();
        ends.far().awaitClosed();
        closeTransports();
        ends.near().send(numbered(2, 4));
        ends.far().send(numbered(2, 4));
    }

    @Test
    @Rule(4)
    final void sendDoesNotWaitForThePeer() throws Exception {
        Ends ends = connect();
        ends.near().start();
        assertTimeoutPreemptively(patience(), () -> sendChunks(ends.near(), 256));
        ends.far().start();
        expectNumbers(ends.far(), 256);
    }

    @Test
    @Rule(5)
    final void endThatTakesNoFramesMakesTheSenderUnwritable() throws Exception {
        Ends ends = connect();
        ends.near().start();
        int sent = 0;
        do {
            ends.near().writableSignals.drainPermits();
            while (ends.near().connection.isWritable()) {
                assertTrue(sent < MAX_BUFFERED_CHUNKS, "the sender is still writable after 128 MiB");
                ends.near().send(numbered(sent++, CHUNK));
            }
        } while (ends.near().writableSignals.tryAcquire(100, MILLISECONDS));
        ends.far().start();
        assertTrue(
                ends.near().writableSignals.tryAcquire(patience().toNanos(), NANOSECONDS), "onWritable did not come");
        expectNumbers(ends.far(), sent);
    }

    @Test
    @Rule(7)
    final void limitIsAskedForEachFrameAndEnforced() throws Exception {
        Ends ends = connect();
        ends.far().limit = 100;
        ends.far().reaction = frame -> ends.far().limit = 200;
        ends.near().start();
        ends.near().send(numbered(0, 100));
        ends.near().send(numbered(1, 200));
        ends.near().send(numbered(2, 201));
        ends.far().start();
        expectNumbers(ends.far(), 2);
        ends.far().awaitClosed();
        ends.near().awaitClosed();
        assertEquals(0, ends.far().frames.size(), "frames over the limit that were delivered");
        assertNotNull(ends.far().closeCause, "the cause of the close");
    }

    private static void sendFromThreads(ConnectionProbe end, int threads, int each, int size) {
        for (int t = 0; t < threads; t++) {
            int first = t;
            Thread sender = new Thread(() -> {
                for (int i = 0; i < each; i++) {
                    end.send(numbered(first + i * threads, size));
                }
            });
            sender.setDaemon(true);
            sender.start();
        }
    }
}
