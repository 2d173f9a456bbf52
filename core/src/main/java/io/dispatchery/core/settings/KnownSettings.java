package io.dispatchery.core.settings;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.core.block.BlockSettings;
import io.dispatchery.core.code.CodeSettings;
import io.dispatchery.core.event.ListenerBus;
import io.dispatchery.core.memory.MemorySettings;
import io.dispatchery.core.output.OutputSettings;
import io.dispatchery.core.plugin.Plugins;
import io.dispatchery.core.rpc.RpcSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The settings that core and the plugins declare. */
public final class KnownSettings {
    private static final String HIDDEN = "(hidden)";

    private KnownSettings() {}

    /** Every declaration, sorted by key. */
    public static List<Setting<?>> of(Plugins plugins) {
        return List.copyOf(byKey(plugins).values());
    }

    private static Map<String, Setting<?>> byKey(Plugins plugins) {
        List<List<Setting<?>>> groups = new ArrayList<>(List.of(
                StandardSettings.ALL,
                SchedulerSettings.ALL,
                ExecutorSettings.ALL,
                RpcSettings.ALL,
                BlockSettings.ALL,
                MemorySettings.ALL,
                CodeSettings.ALL,
                OutputSettings.ALL,
                ListenerBus.SETTINGS));
        for (Plugins.Found found : plugins.all()) {
            groups.add(found.plugin().settings());
        }
        Map<String, Setting<?>> known = new TreeMap<>();
        for (List<Setting<?>> group : groups) {
            for (Setting<?> setting : group) {
                known.putIfAbsent(setting.key(), setting);
            }
        }
        return known;
    }

    /** Refuses a key that nothing declares, and a value that its setting cannot read. */
    public static void check(Map<String, String> chosen, Plugins plugins) {
        Map<String, Setting<?>> known = byKey(plugins);
        for (Map.Entry<String, String> choice : chosen.entrySet()) {
            String key = choice.getKey();
            Setting<?> setting = known.get(key);
            if (setting == null) {
                String nearest =
                        Collections.min(known.keySet(), Comparator.comparingInt(other -> distance(key, other)));
                throw new DispatcheryException("unknown setting \"" + key + "\"; the nearest known one is " + nearest);
            }
            setting.parse(choice.getValue());
        }
    }

    /** The values in force, to be shown. Environment variables and JVM options often carry credentials too. */
    public static Map<String, String> shown(Settings settings, Plugins plugins) {
        Map<String, String> shown = new TreeMap<>();
        for (Setting<?> setting : of(plugins)) {
            String text = settings.asMap().getOrDefault(setting.key(), setting.defaultText());
            boolean hide = setting.secret()
                    || setting.equals(ExecutorSettings.ENVIRONMENT)
                    || setting.equals(ExecutorSettings.JAVA_OPTIONS);
            shown.put(setting.key(), hide && !text.isEmpty() ? HIDDEN : text);
        }
        return Collections.unmodifiableMap(shown);
    }

    /** The edit distance, except that a key is nearest to one of which it is the last part. */
    private static int distance(String typed, String known) {
        if (known.endsWith("." + typed) || typed.endsWith("." + known)) {
            return Math.abs(known.length() - typed.length()) - Short.MAX_VALUE;
        }
        int[] row = IntStream.rangeClosed(0, known.length()).toArray();
        for (int i = 1; i <= typed.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j <= known.length(); j++) {
                int replace = diagonal + (typed.charAt(i - 1) == known.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[known.length()];
    }
}
