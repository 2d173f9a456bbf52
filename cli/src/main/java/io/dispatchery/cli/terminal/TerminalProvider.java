package io.dispatchery.cli.terminal;

import com.google.auto.service.AutoService;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The listener {@code terminal}. It is a plugin so that it also reaches the drivers of a submitted program. */
@AutoService(Listener.Provider.class)
public final class TerminalProvider implements Listener.Provider {
    /** What goes to standard error. */
    public enum Progress {
        OFF,
        SUMMARY,
        BARS
    }

    public static final Setting<Progress> PROGRESS = Setting.choice(
            "progress",
            Progress.SUMMARY,
            "What `run` and `submit` show on standard error: `off`, a `summary` at the end, or `bars` as well,"
                    + " which they choose at a terminal.");

    /** Set by the launcher, since Java cannot tell where standard error leads. */
    private static final String AT_TERMINAL = "dispatchery.terminal";

    /** For {@link java.util.ServiceLoader}. */
    public TerminalProvider() {}

    /** Whether standard error is a terminal. */
    public static boolean isAtTerminal() {
        return Boolean.getBoolean(AT_TERMINAL);
    }

    /** Keeps the lines on standard error from running into the bars. A main method calls this before anyone keeps that stream. */
    public static void protectBars() {
        if (isAtTerminal()) {
            Charset charset = Charset.forName(System.getProperty("native.encoding"));
            System.setErr(new PrintStream(ProgressBars.erasedByWrites(System.err), true, charset));
        }
    }

    /** The value of {@link #PROGRESS} for a user who chose none. */
    public static String usualProgress() {
        return (isAtTerminal() ? Progress.BARS : Progress.SUMMARY).name().toLowerCase(Locale.ROOT);
    }

    @Override
    public String name() {
        return "terminal";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(PROGRESS);
    }

    @Override
    public boolean impliedBy(Settings settings) {
        return settings.find(PROGRESS).isPresent();
    }

    @Override
    public Listener create(PluginContext context) {
        Progress progress = context.settings().get(PROGRESS);
        PrintStream err = System.err;
        ProgressBars bars = new ProgressBars(err);
        Summary summary = new Summary();
        return new Listener() {
            private volatile @Nullable Shutdown shutdown;

            @Override
            public void onStart(Host host) {
                shutdown = Shutdown.closing(host::closeDriver);
            }

            @Override
            public void onEvent(Event event) {
                summary.add(event);
                if (progress == Progress.BARS) {
                    bars.add(event);
                }
            }

            @Override
            public void close() {
                if (progress != Progress.OFF) {
                    summary.line().ifPresent(line -> err.println("dispatchery: " + line));
                }
                Shutdown hooked = shutdown;
                if (hooked != null) {
                    hooked.withdraw();
                }
            }
        };
    }
}
