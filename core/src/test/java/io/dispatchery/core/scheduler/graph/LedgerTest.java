package io.dispatchery.core.scheduler.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.core.protocol.Ending;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LedgerTest {
    private static final long NO_BLOCK = 0;

    private final Ledger ledger = new Ledger(0, 1, false, false);

    /** Returns whether the output counts as changed. */
    private boolean publish(long checksum) {

        Ending.Succeeded success = new Ending.Succeeded(new byte[0], checksum != NO_BLOCK, checksum, List.of());
        return !ledger.publish(new Winners(0, 1, 0, null, success, 0)).isEmpty();
    }

    @Test
    void valueWithTheSameBlockAndAnotherResultHasChanged() {
        Ledger value = new Ledger(0, 1, true, false);
        value.publish(new Winners(0, 1, 0, null, new Ending.Succeeded(new byte[] {1}, true, 7, List.of()), 0));
        value.drop(0);

        assertThat(value.differs(0, new Ending.Succeeded(new byte[] {1}, true, 7, List.of()), 0))
                .isFalse();
        assertThat(value.differs(0, new Ending.Succeeded(new byte[] {2}, true, 7, List.of()), 0))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({"7, 0, 7", "7, 0, 0", "7, 8, 7", "0, 7, 0", "0, 7, 7"})
    void outputIsComparedWithTheOneBeforeItAndNeverWithAForgottenOne(long forgotten, long lost, long recomputed) {
        publish(forgotten);
        ledger.drop(0);
        ledger.forget(0);
        assertThat(publish(lost)).isFalse();
        ledger.drop(0);

        assertThat(publish(recomputed)).isEqualTo(recomputed != lost);
    }
}
