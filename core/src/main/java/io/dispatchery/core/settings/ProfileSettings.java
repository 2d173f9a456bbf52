package io.dispatchery.core.settings;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Turns the settings that say what an executor offers into an {@link ExecutorProfile}, and back. */
public final class ProfileSettings {
    private ProfileSettings() {}

    /** The settings must have a number of cores. */
    public static ExecutorProfile read(Settings settings) {
        ExecutorProfile profile =
                ExecutorProfile.of(settings.get(StandardSettings.CORES), settings.get(StandardSettings.MEMORY));
        for (Map.Entry<String, List<String>> resource : resources(settings).entrySet()) {
            profile = profile.withResource(resource.getKey(), resource.getValue());
        }
        for (Map.Entry<String, String> label :
                settings.get(StandardSettings.LABELS).entrySet()) {
            profile = profile.withLabel(label.getKey(), label.getValue());
        }
        return profile;
    }

    /** The addresses of each resource. */
    public static Map<String, List<String>> resources(Settings settings) {
        Map<String, List<String>> resources = new TreeMap<>();
        for (Map.Entry<String, String> resource :
                settings.get(StandardSettings.RESOURCES).entrySet()) {
            Set<String> addresses =
                    new LinkedHashSet<>(List.of(resource.getValue().split(",", -1)));
            addresses.remove("");
            resources.put(resource.getKey(), new ArrayList<>(addresses));
        }
        return resources;
    }

    /** Throws {@link DispatcheryException} if no settings give this profile. */
    public static Map<String, String> write(ExecutorProfile profile) {
        StringJoiner resources = new StringJoiner(",");
        profile.resources().forEach((name, addresses) -> resources.add(name + "=" + String.join(",", addresses)));
        StringJoiner labels = new StringJoiner(",");
        profile.labels().forEach((name, value) -> labels.add(name + "=" + value));
        Map<String, String> settings = new TreeMap<>(Map.of(
                StandardSettings.CORES.key(), Integer.toString(profile.cores()),
                StandardSettings.MEMORY.key(), profile.memoryBytes() + "b",
                StandardSettings.RESOURCES.key(), resources.toString(),
                StandardSettings.LABELS.key(), labels.toString()));
        if (!read(Settings.of(settings)).equals(profile)) {
            throw new DispatcheryException("no settings give an executor " + profile
                    + "; use names, addresses and values with no comma, equals sign or outer space");
        }
        return settings;
    }
}
