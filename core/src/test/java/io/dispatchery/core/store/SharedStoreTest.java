package io.dispatchery.core.store;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.block.BlockStore;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.host.HostContext;
import io.dispatchery.core.host.Scratch;
import io.dispatchery.testkit.contract.BlockStoreContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedStoreTest extends BlockStoreContract {
    @Override
    protected BlockStore.Provider provider() {
        return new SharedStoreProvider();
    }

    @Override
    protected Map<String, String> settings(Path directory) {
        return Map.of("store.dir", directory.toString());
    }

    @Test
    void otherAccountsCanWriteBlocksOnlyByANameThatTheyCannotList(@TempDir Path root) throws Exception {
        Settings settings = Settings.of(settings(root));
        HostContext driver = new HostContext("app", settings, getClass().getClassLoader(), Scratch.in(settings));

        Path given = Path.of(requireNonNull(provider().prepare(driver).get("store.dir")));

        assertThat(given).hasParentRaw(root.resolve("blocks-app"));
        assertThat(permissions(root.resolve("blocks-app"))).isEqualTo("rwx--x--x");
        assertThat(permissions(given.resolve("blocks-app"))).isEqualTo("rwxrwxrwx");
        provider().cleanUp(driver);
        assertThat(root).isEmptyDirectory();
    }

    @Test
    void driverRefusesAMissingDirectoryBeforeExecutorsStart() {
        Settings settings = Settings.of(Map.of());
        HostContext driver = new HostContext("app", settings, getClass().getClassLoader(), Scratch.in(settings));

        assertThatThrownBy(() -> provider().prepare(driver)).hasMessageContaining("store.dir is \"\"");
    }

    private static String permissions(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }
}
