package io.dispatchery.core.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillFilesTest {
    private static final byte[] BYTES = {1, 2, 3, 4};

    @TempDir
    Path directory;

    @Test
    void bytesComeBackEvenToAnInterruptedThreadAndNoFileIsThereToDelete() {
        try (SpillFiles files = new SpillFiles(() -> directory)) {
            SpillFiles.Kept first = files.write(BYTES, 0, 3);
            SpillFiles.Kept second = files.write(BYTES, 2, 2);
            Thread.currentThread().interrupt();

            assertThat(first.get()).containsExactly(1, 2, 3);
            assertThat(Thread.interrupted()).isTrue();
            assertThat(second.get()).containsExactly(3, 4);
            assertThat(directory).isEmptyDirectory();
        }
    }

    @Test
    void fileIsClosedWithItsLastArrayOrWithItsOwner() {
        SpillFiles.Kept later;
        try (SpillFiles files = new SpillFiles(() -> directory)) {
            SpillFiles.Kept first = files.write(BYTES, 0, 1);
            SpillFiles.Kept second = files.write(BYTES, 1, 1);
            first.free();
            assertThat(second.get()).containsExactly(2);
            second.free();
            assertThatThrownBy(second::get).hasMessageContaining("cannot read back");

            later = files.write(BYTES, 3, 1);
            assertThat(later.get()).containsExactly(4);
        }
        assertThatThrownBy(later::get).hasMessageContaining("cannot read back");
    }

    @Test
    void bytesStayWithTheCallerIfThereIsNoDisk() {
        try (SpillFiles files = new SpillFiles(() -> directory.resolve("missing"))) {
            assertThat(files.write(BYTES, 0, 4)).isNull();
        }
    }
}
