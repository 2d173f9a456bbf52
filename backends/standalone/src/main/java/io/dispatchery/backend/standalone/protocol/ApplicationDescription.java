package io.dispatchery.backend.standalone.protocol;

import java.util.List;
import java.util.Map;

/**
 * What an application tells the Master of itself. Text that does not apply is empty.
 *
 * @param maxCores the most cores that its executors may hold together; 0 for no limit
 */
public record ApplicationDescription(
        String id,
        String name,
        int maxCores,
        int coresPerExecutor,
        long memoryPerExecutor,
        Command command,
        String consoleAddress,
        String eventLogDirectory,
        String eventLogCodec) {

    /** Returns a copy that may be shown. It has no command, since that holds the secret. */
    public ApplicationDescription withoutCommand() {
        return new ApplicationDescription(
                id,
                name,
                maxCores,
                coresPerExecutor,
                memoryPerExecutor,
                new Command(List.of(), List.of(), "", List.of(), Map.of(), Map.of()),
                consoleAddress,
                eventLogDirectory,
                eventLogCodec);
    }
}
