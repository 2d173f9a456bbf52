package io.dispatchery.core.executor;

import io.dispatchery.api.DispatcheryException;
import java.io.ObjectInputFilter;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;

/** Gives a JVM that an executor has to itself the {@link JvmDefaults} of its driver. */
final class JvmTakeover {
    private JvmTakeover() {}

    /** A JVM's default charset is fixed at its start, so only a new one can have the driver's. */
    static final class OtherCharset extends RuntimeException {
        private static final long serialVersionUID = 1;

        final String charset;

        OtherCharset(String charset) {
            this.charset = charset;
        }
    }

    /** A property that this JVM was started with stays. */
    static void apply(JvmDefaults defaults) {
        Map<String, String> rest = new HashMap<>(defaults.properties());
        String charset = rest.remove(JvmDefaults.CHARSET);
        if (charset != null && !charset.equals(Charset.defaultCharset().name())) {
            throw !Charset.isSupported(charset) || Relaunch.hasHappened()
                    ? lacks("default charset " + charset, JvmDefaults.CHARSET)
                    : new OtherCharset(charset);
        }
        String zone = rest.remove(JvmDefaults.TIME_ZONE);
        if (zone != null) {
            TimeZone.setDefault(TimeZone.getTimeZone(zone));
            if (!TimeZone.getDefault().getID().equals(zone)) {
                throw lacks("time zone " + zone, JvmDefaults.TIME_ZONE);
            }
            System.setProperty(JvmDefaults.TIME_ZONE, zone);
        }
        String locale = rest.remove(JvmDefaults.LOCALE);
        if (locale != null) {
            Locale.setDefault(Locale.forLanguageTag(locale));
            System.setProperty(JvmDefaults.LOCALE, Locale.getDefault().getLanguage());
            System.setProperty("user.country", Locale.getDefault().getCountry());
        }
        for (Locale.Category category : Locale.Category.values()) {
            String tag = rest.remove(JvmDefaults.LOCALE + "." + category);
            if (tag != null) {
                Locale.setDefault(category, Locale.forLanguageTag(tag));
            }
        }
        // The JDK reads this one only from the command line.
        String filter = rest.get(JvmDefaults.SERIAL_FILTER);
        if (filter != null && !filter.isEmpty() && ObjectInputFilter.Config.getSerialFilter() == null) {
            ObjectInputFilter.Config.setSerialFilter(ObjectInputFilter.Config.createFilter(filter));
        }
        rest.forEach(System.getProperties()::putIfAbsent);
    }

    private static DispatcheryException lacks(String what, String property) {
        return new DispatcheryException("this executor's JVM cannot have the driver's " + what
                + "; update its Java, check its _JAVA_OPTIONS, or start the driver with another -D" + property);
    }
}
