package io.dispatchery.core.executor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.settings.StandardSettings;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What an executor is started with.
 *
 * @param host the address to listen on, or empty for the one by which it reaches the driver
 * @param applicationId the application that it is meant for, or empty for any
 * @param home a directory that its backend made for it alone, which it deletes if it outlives its driver; or empty
 * @param plugins directories of plugin jars
 * @param settings those that it needs in order to connect, or that differ from the driver's
 */
public record ExecutorArguments(
        URI driver,
        String id,
        int cores,
        String host,
        String applicationId,
        String home,
        List<Path> plugins,
        Map<String, String> settings) {

    /** Carries the secret settings that an executor needs in order to connect, as a URL's query would. */
    public static final String SETTINGS_VARIABLE = "DISPATCHERY_SETTINGS";

    /** The variables from which a JVM takes more options. */
    public static final List<String> OPTION_VARIABLES =
            List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    public static ExecutorArguments parse(List<String> arguments, Map<String, String> environment) {
        Map<String, String> options = new HashMap<>();
        Map<String, String> settings = new HashMap<>();
        Set<Path> plugins = new LinkedHashSet<>();
        for (String pair : environment.getOrDefault(SETTINGS_VARIABLE, "").split("&", -1)) {
            if (!pair.isEmpty()) {
                addSetting(settings, URLDecoder.decode(pair, UTF_8));
            }
        }
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
            String option = rest.next();
            if (!List.of("--driver", "--id", "--cores", "--host", "--app-id", "--home", "--plugins", "--set")
                    .contains(option)) {
                throw new DispatcheryException("an executor has no option " + option);
            }
            if (!rest.hasNext()) {
                throw new DispatcheryException("the option " + option + " needs a value");
            }
            if (option.equals("--set")) {
                addSetting(settings, rest.next());
            } else if (option.equals("--plugins")) {
                plugins.add(Path.of(rest.next()).toAbsolutePath());
            } else {
                options.put(option, rest.next());
            }
        }
        int cores = StandardSettings.CORES.parse(required(options, "--cores"));
        return new ExecutorArguments(
                url(required(options, "--driver")),
                required(options, "--id"),
                cores > 0 ? cores : Runtime.getRuntime().availableProcessors(),
                options.getOrDefault("--host", ""),
                options.getOrDefault("--app-id", ""),
                options.getOrDefault("--home", ""),
                List.copyOf(plugins),
                settings);
    }

    /** The value of {@link #SETTINGS_VARIABLE} for these {@code key=value} pairs. */
    public static String encode(List<String> pairs) {
        return pairs.stream().map(pair -> URLEncoder.encode(pair, UTF_8)).collect(Collectors.joining("&"));
    }

    private static void addSetting(Map<String, String> settings, String pair) {
        int equals = pair.indexOf('=');
        if (equals < 1) {
            throw new DispatcheryException("a setting is written KEY=VALUE, not \"" + pair + "\"");
        }
        settings.put(pair.substring(0, equals), pair.substring(equals + 1));
    }

    private static String required(Map<String, String> options, String option) {
        String value = options.get(option);
        if (value == null || value.isBlank()) {
            throw new DispatcheryException("an executor needs the option " + option);
        }
        return value;
    }

    private static URI url(String text) {
        try {
            return new URI(text);
        } catch (URISyntaxException e) {
            throw new DispatcheryException("the driver's URL is malformed: " + e.getMessage(), e);
        }
    }

    @Override
    public String toString() {
        return "executor " + id;
    }
}
