package io.dispatchery.tests.debugging;

import static io.dispatchery.tests.support.Processes.task;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dispatchery.api.event.Event.AttemptThrew;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import io.dispatchery.tests.support.Heard;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Retries hide no error. */
class FirstErrorTest {
    private final Heard heard = new Heard();

    @AutoClose
    private final Dispatchery cluster =
            Dispatchery.builder().plugin(heard.provider()).start();

    private static final class Native {
        static {
            System.loadLibrary("absent_library");
        }

        static long call(long n) {
            return n;
        }
    }

    private static long failWith(Exception first, Exception later) throws Exception {
        throw task().attemptNumber() == 0 ? first : later;
    }

    @Test
    void failedInitializerIsNamedThoughRetriesFindOnlyABrokenClass() {
        Throwable failure = catchThrowable(
                () -> cluster.range(1, 1).map(n -> Native.call(n)).collect());

        assertThat(failure)
                .hasMessageContaining("first try failed otherwise: java.lang.UnsatisfiedLinkError: no absent_library")
                .hasCauseInstanceOf(NoClassDefFoundError.class);
        assertThat(failure.getSuppressed()).singleElement().isInstanceOf(UnsatisfiedLinkError.class);
    }

    @Test
    void firstErrorIsNamedWhenALaterOneIsPermanent() {
        assertThatThrownBy(() -> cluster.range(1, 1)
                        .map(n -> failWith(new IOException("disk full"), new PermanentFailureException("half a file")))
                        .count())
                .hasMessageContainingAll("half a file", "java.io.IOException: disk full");
    }

    @Test
    void futuresCarryTheFirstErrorToo() {
        Job<Long> job = cluster.submit(() -> failWith(new IOException("first"), new IOException("later")));

        assertThat(catchThrowable(job::get).getSuppressed()[0]).hasMessage("first");
        assertThat(catchThrowable(job.toCompletableFuture()::join).getCause())
                .hasMessage("later")
                .hasStackTraceContaining("first try failed otherwise: java.io.IOException: first");
    }

    @Test
    void errorThatRepeatsIsToldOnce() {
        Throwable failure = catchThrowable(() -> cluster.range(1, 1)
                .map(n -> failWith(new IOException("same"), new IOException("same")))
                .count());

        assertThat(failure.getMessage()).containsOnlyOnce("IOException: same");
        assertThat(failure.getSuppressed()).isEmpty();
    }

    @Test
    void missedDeadlineSaysWhatTheTaskKeptThrowing() {
        JobOptions options =
                JobOptions.defaults().tries(1_000).backoff(Duration.ofHours(1)).deadline(Duration.ofSeconds(2));

        assertThatThrownBy(() -> cluster.submit(() -> failWith(new IOException("refused"), new IOException()), options)
                        .get())
                .hasMessageContainingAll("deadline of 2 s", "java.io.IOException: refused");
    }

    @Test
    void attemptThatWasRetriedKeepsItsStackTrace() throws Exception {
        long count = cluster.range(1, 1)
                .filter(n -> task().attemptNumber() > 0 || failWith(new FileNotFoundException("once"), null) == 0)
                .count();

        assertThat(count).isEqualTo(1);
        assertThat(heard.await(AttemptThrew.class, any -> true).stackTrace())
                .startsWith("java.io.FileNotFoundException: once\n\tat ")
                .contains("FirstErrorTest.java:");
    }
}
