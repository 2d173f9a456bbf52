package io.dispatchery.core.executor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.dispatchery.api.task.Task;
import io.dispatchery.core.protocol.Ending;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class FailuresTest {
    /** With no serializer, the exception itself is left out of the report. */
    private static final Task.Context NO_CODE = null;

    private static Ending.Failed describe(Throwable failure) {
        return Failures.describe(failure, null, NO_CODE);
    }

    @Test
    void placeEndsTheSummary() {
        assertThat(Failures.describe(new IOException("full"), "on row 7", NO_CODE)
                        .summary())
                .isEqualTo("java.io.IOException: full; on row 7");
    }

    @Test
    void wrapperNamesItsRootCauseOnce() {
        IOException root = new IOException("full");
        IOException middle = new IOException("cannot save", root);
        for (Throwable wrapper : List.of(
                new ExceptionInInitializerError(middle),
                new InvocationTargetException(middle),
                new UncheckedIOException("saving", middle),
                new CompletionException(middle),
                new RuntimeException(middle),
                new RuntimeException("lookup failed", middle),
                new NoClassDefFoundError("Could not initialize class A").initCause(middle))) {
            assertThat(describe(wrapper).summary()).isEqualTo(wrapper + ", caused by " + root);
        }
        for (Throwable plain : List.of(root, new UncheckedIOException(root), new IllegalStateException())) {
            assertThat(describe(plain).summary()).isEqualTo(plain.toString());
        }
    }

    @Test
    void traceHasSuppressedExceptionsUpToALimit() {
        Exception failure = new Exception("first", new Exception("cause"));
        failure.addSuppressed(new IOException("closing", new IOException("disk")));
        failure.getCause().addSuppressed(failure);
        for (int i = 0; i < 1000; i++) {
            failure.addSuppressed(new IOException("again"));
        }

        assertThat(describe(failure).stackTrace())
                .containsSubsequence(
                        "java.lang.Exception: first\n\tat ",
                        "\n\tSuppressed: java.io.IOException: closing\n\t\tat ",
                        "\n\tCaused by: java.io.IOException: disk",
                        "\n\t... 980 more suppressed",
                        "\nCaused by: java.lang.Exception: cause");
    }

    private static int library(int depth) {
        return depth == 0 ? 1 / depth : library(depth - 1);
    }

    private static int usersFunction() {
        return library(300);
    }

    private static int steps(int depth) {
        return depth == 0 ? usersFunction() : steps(depth - 1);
    }

    @Test
    void deepTraceKeepsTheFunctionBetweenTwoRecursions() {
        String trace = describe(assertThrows(ArithmeticException.class, () -> steps(300)))
                .stackTrace();

        assertThat(trace).containsSubsequence(".library(", " more\n", ".usersFunction(", " more\n", ".steps(");
        assertThat(trace.lines().count()).isLessThan(200);
    }
}
