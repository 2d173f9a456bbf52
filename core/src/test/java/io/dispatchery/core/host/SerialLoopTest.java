package io.dispatchery.core.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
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
}
