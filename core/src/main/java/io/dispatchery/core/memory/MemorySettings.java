package io.dispatchery.core.memory;

import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import java.util.List;

/** How much of a heap is managed. */
public final class MemorySettings {
    static final Setting<Long> MANAGED = Setting.size(
            "memory.managed",
            "0",
            "What an executor's attempts and blocks may hold before they spill. With 0, half of the heap beyond 32m.");

    public static final List<Setting<?>> ALL = List.of(MANAGED);

    /** For the executor itself, and for buffers that are too small to account for. */
    private static final long SET_ASIDE = 32L << 20;

    private MemorySettings() {}

    /** By default it fits the old generation, which the serial and parallel collectors make two thirds of the heap. */
    public static long capacity(Settings settings, long heapBytes) {
        long chosen = settings.get(MANAGED);
        return chosen > 0 ? chosen : Math.max(heapBytes / 8, (heapBytes - SET_ASIDE) / 2);
    }
}
