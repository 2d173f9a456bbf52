package io.dispatchery.console.web;

import com.google.auto.service.AutoService;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import java.util.List;

/** The listener {@code console}, which prints its address on standard error. */
@SuppressWarnings("exports") // The annotation is needed only to compile this module.
@AutoService(Listener.Provider.class)
public final class ConsoleProvider implements Listener.Provider {
    public static final Setting<Boolean> ENABLED =
            Setting.flag("console", false, "Starts the web console, and prints its address on standard error.");
    public static final Setting<Integer> PORT =
            Setting.integer("console.port", 0, 0, 65_535, "The console's port on loopback. With 0, any free one.");
    static final Setting<String> TOKEN = Setting.password(
            "console.token",
            "A fixed token for the console's address, as Prometheus needs: 16 or more letters, digits, `-` or `_`."
                    + " By default a random one.");

    /** For {@link java.util.ServiceLoader}. */
    public ConsoleProvider() {}

    @Override
    public String name() {
        return "console";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(ENABLED, PORT, TOKEN);
    }

    @Override
    public boolean impliedBy(Settings settings) {
        return settings.get(ENABLED);
    }

    @Override
    public Listener create(PluginContext context) {
        KeptConsole.makeRoom();
        WebConsole console = WebConsole.live(context.settings());
        // Not through a logger, whose files would keep the token.
        System.err.println("Console: " + console.displayAddress());
        return console.listener(KeptConsole.opened(console));
    }
}
