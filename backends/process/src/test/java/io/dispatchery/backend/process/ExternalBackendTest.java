package io.dispatchery.backend.process;

import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.testkit.contract.SchedulerBackendContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

class ExternalBackendTest extends SchedulerBackendContract {
    private Path secret;

    @BeforeEach
    void writeSecret(@TempDir Path directory) throws IOException {
        secret = Files.writeString(directory.resolve("secret"), "known to both ends");
    }

    @Override
    protected SchedulerBackend.Provider provider() {
        return new ExternalBackend.Provider();
    }

    @Override
    protected Map<String, String> settings() {
        return Map.of("secret.file", secret.toString());
    }
}
