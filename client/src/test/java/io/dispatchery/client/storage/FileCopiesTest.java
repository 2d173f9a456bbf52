package io.dispatchery.client.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An executor on another machine finds its own copy under the listed path. Here the copy has a path of its own. */
class FileCopiesTest {
    @TempDir
    Path directory;

    private String readCopy(String content, boolean originalChanges) throws Exception {
        Path original = Files.writeString(directory.resolve("original"), "one\n");
        Path copy = Files.writeString(directory.resolve("copy"), content);
        Files.setLastModifiedTime(copy, FileTime.fromMillis(0));
        String copyName = copy.toString();
        try (Dispatchery cluster = Dispatchery.builder().cores(1).start()) {
            Dataset<String> unused = cluster.textFile(original);
            ListedFile listed = new ListedFile(Location.of(original), Version.of(original), null, null);
            if (originalChanges) {
                Files.copy(copy, original, StandardCopyOption.REPLACE_EXISTING, StandardCopyOption.COPY_ATTRIBUTES);
            }
            return cluster.submit(() -> {
                        try (OpenFile file = new OpenFile(
                                Path.of(copyName), listed, TaskContext.current().orElseThrow())) {
                            String text = new String(file.open(0).readAllBytes(), UTF_8);
                            file.verify();
                            return text;
                        }
                    })
                    .get();
        }
    }

    @Test
    void copyWithAnotherTimeAndTheSameContentIsRead() throws Exception {
        assertThat(readCopy("one\n", false)).isEqualTo("one\n");
    }

    @Test
    void copyOfTheSameSizeThatDiffersIsRefused() {
        assertThatThrownBy(() -> readCopy("two\n", false)).hasMessageContaining("copy differs from the driver's");
    }

    @Test
    void copiesThatWereAllReplacedAreRefused() {
        assertThatThrownBy(() -> readCopy("two\n", true)).hasMessageContaining("changed after it was listed");
    }
}
