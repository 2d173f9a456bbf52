package io.dispatchery.core.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SerialLoopTest {
    @Test
    void eventsFromManyThreadsRunOneAtATimeInTheirOrderAndEachIsFollowedByTheEndOfATurn() throws Exception {
        int[] counts = new int[1];
        CountDownLatch allSeen = new CountDownLatch(1);
        List<Throwable> failures = new CopyOnWriteArrayList<>();
        try (Threads threads = new Threads("test", getClass().getClassLoader())) {
            SerialLoop loop = new SerialLoop(
                    () -> {
                        if (counts[0] == 400_000) {
                            allSeen.countDown();
                        }
                    },
                    failures::add,
                    threads);
            loop.execute(() -> {
                throw new StackOverflowError();
            });
            for (int thread = 0; thread < 4; thread++) {
                int[] next = new int[1];
                threads.execute(() -> IntStream.range(0, 100_000)
                        .forEach(i -> loop.execute(() -> {
                            counts[0]++;
                            if (next[0]++ != i) {
                                throw new AssertionError("an event overtook another of its thread");
                            }
                        })));
            }
            allSeen.await();
        }
        assertThat(failures).singleElement().isInstanceOf(StackOverflowError.class);
    }

    @Test
    void loopGoesOnWhenNoThreadCanRelieveItAndEvenItsFailureHandlerThrows() {
        int[] turns = new int[1];
        SerialLoop[] loop = new SerialLoop[1];
        loop[0] = new SerialLoop(
                () -> {
                    if (++turns[0] < 20) {
                        loop[0].execute(() -> {
                            throw new IllegalStateException();
                        });
                    }
                },
                failure -> {
                    throw new OutOfMemoryError("no room to log it");
                },
                work -> {
                    throw new OutOfMemoryError("no thread can be made");
                });

        loop[0].execute(() -> {});
        loop[0].execute(() -> {});

        assertThat(turns[0]).isEqualTo(21);
    }

    @Test
    void ticksDoNotPileUpBehindASlowTurn() {
        int[] ticks = new int[1];
        SerialLoop loop = new SerialLoop(() -> {}, failure -> {}, Runnable::run);
        Runnable tick = loop.coalescing(() -> ticks[0]++);

        loop.execute(() -> IntStream.range(0, 100).forEach(i -> tick.run()));
        assertThat(ticks[0]).isOne();

        tick.run();
        assertThat(ticks[0]).isEqualTo(2);
    }

    @Test
    void threadThatOutrunsTheLoopWaitsForIt() throws Exception {
        AtomicInteger brought = new AtomicInteger();
        CountDownLatch ran = new CountDownLatch(10_000);
        try (Threads threads = new Threads("test", getClass().getClassLoader())) {
            SerialLoop loop = new SerialLoop(() -> {}, failure -> {}, threads);
            Thread flood = new Thread(() -> IntStream.range(0, 10_000).forEach(i -> {
                loop.keepPace();
                loop.executeFromAnyDepth(ran::countDown);
                brought.incrementAndGet();
            }));
            int[] broughtDuringTheTurn = new int[1];
            loop.execute(() -> {
                flood.start();
                while (flood.isAlive() && LockSupport.getBlocker(flood) == null) {
                    Thread.onSpinWait();
                }
                broughtDuringTheTurn[0] = brought.get();
            });

            ran.await();
            assertThat(broughtDuringTheTurn[0]).isLessThanOrEqualTo(SerialLoop.MAX_EVENTS_PER_TURN);
        }
    }

    @Test
    void turnNeverWaitsForItsOwnLoop() {
        int[] ran = new int[1];
        SerialLoop loop = new SerialLoop(() -> {}, failure -> {}, Runnable::run);

        loop.execute(() -> IntStream.range(0, 3_000).forEach(i -> {
            loop.keepPace();
            loop.execute(() -> ran[0]++);
        }));

        assertThat(ran[0]).isEqualTo(3_000);
    }

    @Test
    void eventsFromTheEndOfAStackRunWholeAndInTheirOrder() throws Exception {
        List<Throwable> failures = new CopyOnWriteArrayList<>();
        CountDownLatch drained = new CountDownLatch(1);
        try (Threads threads = new Threads("test", getClass().getClassLoader())) {
            SerialLoop loop = new SerialLoop(() -> {}, failures::add, threads);
            int[] last = {-1};
            Thread caller = new Thread(null, () -> overflow(loop, last, 0), "caller", 512 << 10);
            caller.setUncaughtExceptionHandler((thread, overflow) -> {});
            caller.start();
            caller.join();

            loop.execute(drained::countDown);
            threads.repeat(1_000_000, loop.coalescing(() -> {}));
            drained.await();
            assertThat(last[0]).isGreaterThan(100);
        }
        assertThat(failures).isEmpty();
    }

    @SuppressWarnings("InfiniteRecursion")
    private static void overflow(SerialLoop loop, int[] last, int number) {
        loop.executeFromAnyDepth(() -> {
            if (++last[0] != number + descend(100)) {
                throw new AssertionError("an event overtook another");
            }
        });
        overflow(loop, last, number + 1);
    }

    private static int descend(int frames) {
        return frames == 0 ? 0 : descend(frames - 1);
    }
}
