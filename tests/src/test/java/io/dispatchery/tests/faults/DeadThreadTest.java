package io.dispatchery.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.task.CurrentTask;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.tests.support.Processes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** An executor process ends with one of its own threads, and with no other. */
class DeadThreadTest {
    private final Dispatchery cluster =
            Processes.builder(1).set("task.failures", "1").start();

    @AfterEach
    void close() {
        cluster.close();
    }

    @Test
    void pluginsThreadCostsNoExecutorWhateverItsName() throws Exception {
        String executor = cluster.submit(() -> {
                    Thread thread = new Thread(
                            () -> {
                                throw new IllegalStateException("a plugin's fault");
                            },
                            "dispatchery-plugin");
                    thread.start();
                    thread.join();
                    return Processes.task().executorId();
                })
                .get();

        assertThat(executor).isEqualTo("1");
    }

    @Test
    void threadThatRunsAttemptsEndsItsExecutor() {
        assertThatThrownBy(() -> cluster.submit(() -> {
                            // As the JVM would, if reporting the attempt's end ran out of memory.
                            CurrentTask.swap(null);
                            Thread own = Thread.currentThread();
                            own.getUncaughtExceptionHandler().uncaughtException(own, new OutOfMemoryError());
                            return 0;
                        })
                        .get())
                .hasMessageContaining("while it ran alone");
    }
}
