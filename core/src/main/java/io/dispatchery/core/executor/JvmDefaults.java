package io.dispatchery.core.executor;

import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.settings.ExecutorSettings;
import java.nio.charset.Charset;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The state of the driver's JVM that changes what the same code computes, and that executor processes take over.
 *
 * @param properties the application's own system properties, and the defaults under the keys below
 */
public record JvmDefaults(Map<String, String> properties) {
    static final String TIME_ZONE = "user.timezone";
    static final String CHARSET = "file.encoding";
    static final String SERIAL_FILTER = "jdk.serialFilter";

    /** A language tag. With a dot and the name of a {@link Locale.Category}, the tag of that category. */
    static final String LOCALE = "user.language";

    private static final String PREFIX = "driver:property:";

    /** The properties that describe a machine or its JVM, or that are meant for the driver alone. */
    private static final Pattern OF_THE_JVM = Pattern.compile("(java|javax|jdk|sun|com\\.sun|os|dispatchery)\\..*"
            + "|user\\.(dir|home|name|timezone|(language|country|region|script|variant|extensions)(\\..*)?)"
            + "|(file|path|line)\\.separator|(file|native|stdin|stdout|stderr)\\.encoding");

    /** These properties of the JDK travel, since they decide answers and name nothing on the driver's machine. */
    private static final List<String> CARRIED = List.of(SERIAL_FILTER, "java.locale.providers");

    /** Captures the defaults of this JVM, but for what the setting {@code executor.java.options} chooses. */
    public static JvmDefaults capture(Settings settings) {
        Map<String, String> properties = new TreeMap<>();
        for (String key : System.getProperties().stringPropertyNames()) {
            if (CARRIED.contains(key) || !OF_THE_JVM.matcher(key).matches()) {
                properties.put(key, System.getProperty(key, ""));
            }
        }
        Set<String> chosen = new HashSet<>();
        for (String option : settings.get(ExecutorSettings.JAVA_OPTIONS)) {
            chosen.add(option.split("=", -1)[0]);
        }
        if (!chosen.contains("-D" + TIME_ZONE)) {
            properties.put(TIME_ZONE, TimeZone.getDefault().getID());
        }
        if (!chosen.contains("-D" + CHARSET)) {
            properties.put(CHARSET, Charset.defaultCharset().name());
        }
        if (!chosen.contains("-D" + LOCALE) && !chosen.contains("-Duser.country")) {
            properties.put(LOCALE, Locale.getDefault().toLanguageTag());
            for (Locale.Category category : Locale.Category.values()) {
                properties.put(
                        LOCALE + "." + category, Locale.getDefault(category).toLanguageTag());
            }
        }
        return new JvmDefaults(properties);
    }

    /** They travel among the driver's settings, under keys that no setting has. */
    public void addTo(Map<String, String> driverProperties) {
        properties.forEach((key, value) -> driverProperties.put(PREFIX + key, value));
    }

    static JvmDefaults takeFrom(Map<String, String> driverProperties) {
        Map<String, String> properties = new TreeMap<>();
        for (Iterator<Map.Entry<String, String>> all =
                        driverProperties.entrySet().iterator();
                all.hasNext(); ) {
            Map.Entry<String, String> entry = all.next();
            if (entry.getKey().startsWith(PREFIX)) {
                properties.put(entry.getKey().substring(PREFIX.length()), entry.getValue());
                all.remove();
            }
        }
        return new JvmDefaults(properties);
    }

    /** Shows no value, since some are secret. */
    @Override
    public String toString() {
        return "JvmDefaults" + properties.keySet();
    }
}
