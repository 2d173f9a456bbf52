package io.dispatchery.client.storage;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.task.PermanentFailureException;
import org.junit.jupiter.api.Test;

class LocationTest {
    /** The JDK's provider refuses this URI, as that of a file system in memory does in any other JVM. */
    @Test
    void fileSystemThatItsUriCannotOpenIsNamedAsUnseen() {
        Location location = new Location("the output", "jrt://driver/", "/out", false);

        assertThatThrownBy(() -> location.resolve(null))
                .isInstanceOf(PermanentFailureException.class)
                .hasMessageContainingAll("executors cannot see the output", "backend local");
    }
}
