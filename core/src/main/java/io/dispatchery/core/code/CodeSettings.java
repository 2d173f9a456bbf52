package io.dispatchery.core.code;

import io.dispatchery.api.settings.Setting;
import java.time.Duration;
import java.util.List;

/** The settings of a {@link DriverClassLoader}. */
public final class CodeSettings {
    static final Setting<String> CACHE_DIRECTORY = Setting.text(
            "code.cache.dir",
            "",
            "Where executors keep the driver's code by content hash, for each other and for later runs."
                    + " By default each keeps it in memory.");
    static final Setting<Boolean> VERIFY = Setting.flag(
            "code.verify", true, "Whether an executor refuses a class of its own that differs from the driver's.");
    static final Setting<Duration> TIMEOUT =
            Setting.duration("code.timeout", "2m", "How long an executor waits for one piece of code from the driver.");

    public static final List<Setting<?>> ALL = List.of(CACHE_DIRECTORY, VERIFY, TIMEOUT);

    private CodeSettings() {}
}
