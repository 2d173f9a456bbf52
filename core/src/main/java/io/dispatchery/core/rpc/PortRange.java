package io.dispatchery.core.rpc;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ports that a node may listen on, both ends included. Port 0 stands for any free one. */
public record PortRange(int first, int last) {
    static final int HIGHEST = 65_535;

    public static PortRange of(int port) {
        return new PortRange(port, port);
    }

    /** Reads {@code 7100} or {@code 7100-7131}, as the parser of a setting. */
    public static PortRange parse(String text) {
        Matcher match = Pattern.compile("(\\d{1,5})(?:-(\\d{1,5}))?").matcher(text);
        if (match.matches()) {
            int first = Integer.parseInt(match.group(1));
            int last = match.group(2) == null ? first : Integer.parseInt(match.group(2));
            if (first <= last && last <= HIGHEST && (first > 0 || last == 0)) {
                return new PortRange(first, last);
            }
        }
        throw new IllegalArgumentException(
                "expected a port, or a range such as 7100-7131, from 1 to " + HIGHEST + "; or 0 for any");
    }

    @Override
    public String toString() {
        return first == last ? "port " + first : "ports " + first + " to " + last;
    }
}
