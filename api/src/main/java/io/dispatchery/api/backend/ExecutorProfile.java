package io.dispatchery.api.backend;

import io.dispatchery.api.job.Needs;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one executor offers: its values of the settings {@code executor.cores}, {@code executor.memory}, {@code
 * executor.resources} and {@code executor.labels}. Immutable.
 */
public final class ExecutorProfile {
    private final int cores;
    private final long memoryBytes;
    private final Map<String, List<String>> resources;
    private final Map<String, String> labels;

    private ExecutorProfile(
            int cores, long memoryBytes, Map<String, List<String>> resources, Map<String, String> labels) {
        if (cores < 1 || memoryBytes < 0) {
            throw new IllegalArgumentException(
                    "an executor cannot have " + cores + " cores and a heap of " + memoryBytes + " bytes");
        }
        this.cores = cores;
        this.memoryBytes = memoryBytes;
        this.resources = resources;
        this.labels = labels;
    }

    /** A profile with no resource and no label. */
    public static ExecutorProfile of(int cores, long memoryBytes) {
        return new ExecutorProfile(cores, memoryBytes, Map.of(), Map.of());
    }

    public int cores() {
        return cores;
    }

    /** The size of the heap. */
    public long memoryBytes() {
        return memoryBytes;
    }

    /** The addresses of each named resource. */
    public Map<String, List<String>> resources() {
        return resources;
    }

    public Map<String, String> labels() {
        return labels;
    }

    public ExecutorProfile withCores(int count) {
        return new ExecutorProfile(count, memoryBytes, resources, labels);
    }

    public ExecutorProfile withMemoryBytes(long bytes) {
        return new ExecutorProfile(cores, bytes, resources, labels);
    }

    /** This profile with these addresses of the resource, in place of any that it had. */
    public ExecutorProfile withResource(String name, List<String> addresses) {
        if (new HashSet<>(addresses).size() < addresses.size()) {
            throw new IllegalArgumentException("the resource " + name + " has an address twice: " + addresses);
        }
        return new ExecutorProfile(cores, memoryBytes, with(resources, name, List.copyOf(addresses)), labels);
    }

    public ExecutorProfile withLabel(String name, String value) {
        return new ExecutorProfile(cores, memoryBytes, resources, with(labels, name, value));
    }

    private static <V> Map<String, V> with(Map<String, V> entries, String name, V value) {
        Map<String, V> more = new TreeMap<>(entries);
        more.put(name, value);
        return Collections.unmodifiableMap(more);
    }

    /** Whether such an executor could run one attempt with these needs. */
    public boolean suits(Needs needs) {
        return capacity(needs) > 0;
    }

    /** How many attempts with these needs such an executor could run at once. */
    public int capacity(Needs needs) {
        int count = needs.cores() == 0 ? Integer.MAX_VALUE : cores / needs.cores();
        for (Map.Entry<String, Integer> need : needs.resources().entrySet()) {
            count = Math.min(
                    count, resources.getOrDefault(need.getKey(), List.of()).size() / need.getValue());
        }
        return labels.entrySet().containsAll(needs.labels().entrySet()) ? count : 0;
    }

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof ExecutorProfile other
                && cores == other.cores
                && memoryBytes == other.memoryBytes
                && resources.equals(other.resources)
                && labels.equals(other.labels);
    }

    @Override
    public int hashCode() {
        return Objects.hash(cores, memoryBytes, resources, labels);
    }

    @Override
    public String toString() {
        return "cores=" + cores + ", heap=" + (memoryBytes >> 20) + "m, resources=" + resources + ", labels=" + labels;
    }
}
