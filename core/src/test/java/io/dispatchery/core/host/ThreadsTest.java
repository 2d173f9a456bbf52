package io.dispatchery.core.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ThreadsTest {
    private final AtomicInteger runs = new AtomicInteger();
    private final CompletableFuture<Integer> firstSuccess = new CompletableFuture<>();

    @Test
    void repeatedWorkOutlivesWhateverItThrows() throws Exception {
        try (Threads threads = new Threads("test", getClass().getClassLoader())) {
            threads.repeat(1_000, () -> {
                switch (runs.incrementAndGet()) {
                    case 1 -> throw new OutOfMemoryError();
                    case 2 -> throw new NoClassDefFoundError("thrown by the test");
                    default -> firstSuccess.complete(runs.get());
                }
            });

            assertThat(firstSuccess.get()).isEqualTo(3);
        }
    }

    @Test
    void alarmThatFindsTheHeapFullGoesOffAgain() throws Exception {
        try (Threads threads = new Threads("test", getClass().getClassLoader())) {
            threads.after(1_000, () -> {
                if (runs.incrementAndGet() == 1) {
                    throw new OutOfMemoryError();
                }
                firstSuccess.complete(runs.get());
            });

            assertThat(firstSuccess.get()).isEqualTo(2);
        }
    }
}
