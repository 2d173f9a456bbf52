package io.dispatchery.testkit.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Pattern;

/** Reads an interface's rules from its source, which the build copies here so that the two cannot drift apart. */
final class Rules {
    private static final Pattern ITEM = Pattern.compile("<li>(.*?)(?=<li>|</ol>)");
    private static final Pattern INLINE_TAG = Pattern.compile("\\{@(?:link|code) #?([^}]*)}");

    private Rules() {}

    static List<String> of(Class<?> spi) throws IOException {
        String name = "/rules/" + spi.getName().replace('.', '/') + ".java";
        try (InputStream source = requireNonNull(Rules.class.getResourceAsStream(name), name)) {
            String oneLine = new String(source.readAllBytes(), UTF_8).replaceAll("\\s*\\n\\s*\\*\\s*", " ");
            return ITEM.matcher(oneLine)
                    .results()
                    .map(item ->
                            INLINE_TAG.matcher(item.group(1)).replaceAll("$1").strip())
                    .toList();
        }
    }
}
