package io.dispatchery.api.job;

import java.util.List;
import java.util.Map;

/**
 * A registered executor.
 *
 * @param host its host, as it advertises it; or as the driver saw it, if it has no address
 * @param address where it serves blocks; empty if it has no address of its own
 * @param log where its log can be found, as a path on its host or a URL; empty if unknown
 */
public record ExecutorInfo(
        String id,
        String host,
        String address,
        long processId,
        int cores,
        long memoryBytes,
        Map<String, List<String>> resources,
        Map<String, String> labels,
        String log) {

    /** Prefer this to the constructor, which gains a parameter with each new component. */
    public static Builder builder(String id) {
        return new Builder(id);
    }

    /** A part that is not set is empty or zero. */
    public static final class Builder {
        private final String id;
        private String host = "";
        private String address = "";
        private long processId;
        private int cores;
        private long memoryBytes;
        private Map<String, List<String>> resources = Map.of();
        private Map<String, String> labels = Map.of();
        private String log = "";

        private Builder(String id) {
            this.id = id;
        }

        public Builder host(String host) {
            this.host = host;
            return this;
        }

        public Builder address(String address) {
            this.address = address;
            return this;
        }

        public Builder processId(long processId) {
            this.processId = processId;
            return this;
        }

        public Builder cores(int cores) {
            this.cores = cores;
            return this;
        }

        public Builder memoryBytes(long memoryBytes) {
            this.memoryBytes = memoryBytes;
            return this;
        }

        public Builder resources(Map<String, List<String>> resources) {
            this.resources = resources;
            return this;
        }

        public Builder labels(Map<String, String> labels) {
            this.labels = labels;
            return this;
        }

        public Builder log(String log) {
            this.log = log;
            return this;
        }

        public ExecutorInfo build() {
            return new ExecutorInfo(id, host, address, processId, cores, memoryBytes, resources, labels, log);
        }
    }
}
