package io.dispatchery.console.log;

import com.google.auto.service.AutoService;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import java.nio.file.Path;
import java.util.List;

/** The listener {@code event-log}. Naming a file or a directory is enough to start it. */
@SuppressWarnings("exports") // The annotation is needed only to compile this module.
@AutoService(Listener.Provider.class)
public final class EventLogProvider implements Listener.Provider {
    /** How a log is compressed. */
    enum Codec {
        NONE,
        GZIP
    }

    public static final Setting<String> FILE = Setting.text(
            "event-log.file", "", "Writes the event log to this new file. A name that ends in `.gz` is compressed.");
    public static final Setting<String> DIRECTORY = Setting.text(
            "event-log.dir", "", "Writes the event log into this directory, named after the application's id.");
    static final Setting<Codec> CODEC =
            Setting.choice("event-log.codec", Codec.NONE, "How the event log is compressed: `none` or `gzip`.");

    /** For {@link java.util.ServiceLoader}. */
    public EventLogProvider() {}

    @Override
    public String name() {
        return "event-log";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(FILE, DIRECTORY, CODEC);
    }

    @Override
    public boolean impliedBy(Settings settings) {
        return !settings.get(FILE).isEmpty() || !settings.get(DIRECTORY).isEmpty();
    }

    @Override
    public Listener create(PluginContext context) {
        Settings settings = context.settings();
        if (!impliedBy(settings)) {
            throw new DispatcheryException(
                    "the event log has nowhere to go; set " + FILE.key() + " or " + DIRECTORY.key());
        }
        String file = settings.get(FILE);
        boolean gzip = settings.get(CODEC) == Codec.GZIP || file.endsWith(".gz");
        Path path = file.isEmpty()
                ? Path.of(settings.get(DIRECTORY), context.applicationId() + (gzip ? ".jsonl.gz" : ".jsonl"))
                : Path.of(file);
        return EventLogWriter.create(path, gzip);
    }
}
