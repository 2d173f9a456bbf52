package io.dispatchery.tests.debugging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.tests.support.Processes;
import org.junit.jupiter.api.Test;

/** The optimizing compiler would throw one ready-made exception, with no message or frames, where it has seen many. */
class CompiledErrorTest {
    private static int third(int[] fields) {
        return fields[2];
    }

    private static long failAfterManyBadRows() {
        long sum = 0;
        for (int row = 0; row < 500_000; row++) {
            try {
                sum += third(new int[row % 100 == 0 ? 1 : 3]);
            } catch (ArrayIndexOutOfBoundsException skipped) {
                sum--;
            }
        }
        return sum + third(new int[1]);
    }

    @Test
    void errorInCompiledCodeKeepsItsMessageAndItsFrames() {
        // With this option, a method is compiled before its caller goes on.
        try (Dispatchery cluster =
                Processes.builder(1).set("executor.java.options", "-Xbatch").start()) {
            Throwable thrown = catchThrowable(() ->
                            cluster.range(1, 1).map(n -> failAfterManyBadRows()).count())
                    .getCause();

            assertThat(thrown).hasMessage("Index 2 out of bounds for length 1");
            assertThat(thrown.getStackTrace()[0].getMethodName()).isEqualTo("third");
        }
    }
}
