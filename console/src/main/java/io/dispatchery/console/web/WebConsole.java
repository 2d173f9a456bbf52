package io.dispatchery.console.web;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.console.log.EventLog;
import io.dispatchery.console.metrics.PrometheusPage;
import io.dispatchery.console.model.Model;
import java.net.URI;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;

/** A read-only web page on loopback that shows one application, live or from its event log. */
public final class WebConsole implements AutoCloseable {
    private static final int TOKEN_BYTES = 16;

    private final Model model;
    private final PrometheusPage metrics;
    private final Viewers viewers = new Viewers();
    private final ConsoleServer server;
    private final boolean chosenToken;

    private WebConsole(Settings settings, Model model, PrometheusPage metrics, boolean live) {
        this.model = model;
        this.metrics = metrics;
        String token = settings.get(ConsoleProvider.TOKEN);
        chosenToken = !token.isEmpty();
        if (chosenToken && !token.matches("[A-Za-z0-9_-]{16,}")) {
            throw new DispatcheryException("bad value for the setting " + ConsoleProvider.TOKEN.key()
                    + ": expected 16 or more letters, digits, - or _");
        }
        server = ConsoleServer.start(
                settings.get(ConsoleProvider.PORT),
                chosenToken ? token : randomToken(),
                new Api(model, metrics, viewers, live));
    }

    /** Starts a console that shows what its {@link #listener} hears. It reads {@code console.port} and {@code console.token}. */
    public static WebConsole live(Settings settings) {
        return new WebConsole(settings, new Model(true), new PrometheusPage(), true);
    }

    /** Reads a log, and then starts a console on it. It never opens a file that the log names. */
    public static WebConsole history(Path eventLog, Settings settings) {
        Model model = new Model(false);
        EventLog.readRanges(eventLog, model::add);
        return new WebConsole(settings, model, new PrometheusPage(), false);
    }

    /** Whoever has it can see the application. */
    public URI address() {
        return server.address();
    }

    /** The address for a terminal. A token that the user chose outlives the run, so it is left out. */
    String displayAddress() {
        return chosenToken
                ? address().resolve("/") + "<" + ConsoleProvider.TOKEN.key() + ">/"
                : address().toString();
    }

    /** For {@link Listener#named}. The driver's end closes the console, once the open pages have shown that end. */
    public Listener listener() {
        return listener(this::close);
    }

    Listener listener(Runnable atEnd) {
        return new Listener() {
            @Override
            public void onEvent(Event event) {
                model.add(event);
                metrics.onEvent(event);
            }

            @Override
            public boolean takesRanges() {
                return true;
            }

            @Override
            public boolean appliesBackPressure() {
                return true;
            }

            @Override
            public Optional<URI> page() {
                return Optional.of(address().resolve("/"));
            }

            @Override
            public void close() throws InterruptedException {
                try {
                    viewers.awaitAll();
                } finally {
                    atEnd.run();
                }
            }
        };
    }

    @Override
    public void close() {
        server.close();
    }

    private static String randomToken() {
        byte[] token = new byte[TOKEN_BYTES];
        new SecureRandom().nextBytes(token);
        return HexFormat.of().formatHex(token);
    }
}
