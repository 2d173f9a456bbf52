package io.dispatchery.core.code;

import io.dispatchery.api.settings.Setting;
import java.time.Duration;
import java.util.List;

/** How executors get code from the driver. */
public final class CodeSettings {
    static final Setting<String> CACHE_DIRECTORY = Setting.text(
            "code.cache.dir",
            "",
            "Where executors keep the driver's jars by content hash, for each other and for later runs."
                    + " By default each keeps its own in `scratch.dir`.");
    static final Setting<Duration> TIMEOUT =
            Setting.duration("code.timeout", "2m", "How long an executor waits for one piece of code from the driver.");

    public static final List<Setting<?>> ALL = List.of(CACHE_DIRECTORY, TIMEOUT);

    private CodeSettings() {}
}
