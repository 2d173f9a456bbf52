package io.dispatchery.clusters;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A running cluster manager, as its operator sees it. Tests run one at a time, so all that it holds is the test's. */
interface Manager {
    Path PROJECT = Path.of("../..").toAbsolutePath().normalize();

    /** The jars that a node would have installed. */
    String INSTALLED_JARS = PROJECT.resolve("cli/target/lib") + "/*";

    /** The directory that its script in {@code .ci/hosts} was started with. */
    static Path directory() {
        return Path.of(Objects.requireNonNull(System.getenv("MANAGER_DIR"), "run this test through .ci/clusters"));
    }

    String backend();

    /** What a user has to set, beyond the environment that its script provides. */
    default Map<String, String> settings() throws Exception {
        return Map.of();
    }

    /** Has the manager kill an executor, with no notice to speak of. */
    void kill(Victim victim) throws Exception;

    /** The executors that it runs or has queued. */
    List<String> executors() throws Exception;

    /** Whatever it still holds of any application, files included. */
    List<String> leftovers() throws Exception;

    /** Does what docs/clusters.md says removes the records of a driver that died. */
    default void tidyAfterDeath(String applicationId) throws Exception {}

    record Victim(String applicationId, String executorId, long processId, String log) {}
}
