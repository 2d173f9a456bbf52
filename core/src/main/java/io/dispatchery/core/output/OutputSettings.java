package io.dispatchery.core.output;

import io.dispatchery.api.settings.Setting;
import java.util.List;

/** What becomes of the lines that tasks print. */
public final class OutputSettings {
    /** Whose lines go to the driver. */
    public enum Mode {
        AUTO,
        ON,
        OFF
    }

    public static final Setting<Mode> MODE = Setting.choice(
            "output",
            Mode.AUTO,
            "Whether what tasks print goes to the driver: `on`, `off`, or `auto`, which is on except for `local` tasks in"
                    + " a program that `submit` did not start.");

    static final Setting<Integer> RATE = Setting.integer(
            "output.rate",
            500,
            1,
            100_000,
            "How many printed lines an executor sends each second, on average over 10 s. The rest are counted.");

    public static final Setting<Long> LOG_SIZE = Setting.size(
            "executor.log.size", "10m", "How large an executor's log may grow before its older half is dropped.");

    public static final List<Setting<?>> ALL = List.of(MODE, RATE, LOG_SIZE);

    /** The time over which {@link #RATE} is an average. */
    static final int WINDOW_SECONDS = 10;

    private OutputSettings() {}
}
