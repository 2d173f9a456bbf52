package io.dispatchery.core.rpc;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import java.net.URI;
import java.net.URISyntaxException;

/**
 * Where a node listens, and where it tells its peers to connect.
 *
 * @param portsSetting the key of the setting that chose the ports, for errors to name
 * @param advertisedHost what peers are told in place of the host, or empty
 * @param advertisedPort what peers are told in place of the first port, or 0. The other ports follow it.
 */
public record ListenAddress(
        String host, PortRange ports, String portsSetting, String advertisedHost, int advertisedPort) {
    public ListenAddress {
        if (advertisedPort > 0 && ports.first() == 0) {
            throw new DispatcheryException("the advertised port " + advertisedPort
                    + " must lead to a port that is known beforehand; set " + portsSetting + " too");
        }
        if (advertisedPort + ports.last() - ports.first() > PortRange.HIGHEST) {
            throw new DispatcheryException("the " + ports + " cannot be advertised from " + advertisedPort
                    + " on, since no port is above " + PortRange.HIGHEST + "; set " + portsSetting + " to fewer");
        }
    }

    /** That of a driver, a Master or a Worker, with the host and the port that it takes if the settings name none. */
    public static ListenAddress of(Settings settings, String usualHost, int usualPort) {
        return new ListenAddress(
                        settings.get(StandardSettings.HOST),
                        PortRange.of(settings.find(StandardSettings.PORT).orElse(usualPort)),
                        StandardSettings.PORT.key(),
                        settings.get(StandardSettings.ADVERTISED_HOST),
                        settings.get(StandardSettings.ADVERTISED_PORT))
                .orAt(usualHost);
    }

    /** Takes this host if it has none. If it listens on every address, it advertises this one, unless that is loopback. */
    public ListenAddress orAt(String usualHost) {
        boolean advertisesUsual =
                advertisedHost.isEmpty() && isEveryAddress(host) && !usualHost.matches("127\\..*|[0:]+:1|localhost");
        return new ListenAddress(
                host.isEmpty() ? usualHost : host,
                ports,
                portsSetting,
                advertisesUsual ? usualHost : advertisedHost,
                advertisedPort);
    }

    public static boolean isEveryAddress(String host) {
        return !host.isEmpty() && host.matches("\\[?[0.:]+]?");
    }

    /** The key of the setting that chose the host. */
    String hostSetting() {
        return portsSetting.substring(0, portsSetting.lastIndexOf('.') + 1) + StandardSettings.HOST.key();
    }

    /** The address for peers, given the one that the transport has bound. */
    URI advertise(URI bound) {
        if (advertisedHost.isEmpty() && advertisedPort == 0) {
            return bound;
        }
        // URI.getHost gives up on a name with an underscore.
        String authority = String.valueOf(bound.getRawAuthority());
        if (!authority.matches(".+:\\d{1,5}")) {
            throw new DispatcheryException("no other host or port can be advertised for " + bound
                    + ", which has none; choose a transport that has them, such as netty");
        }
        int colon = authority.lastIndexOf(':');
        String name = advertisedHost.isEmpty() ? authority.substring(0, colon) : advertisedHost;
        int port = Integer.parseInt(authority.substring(colon + 1))
                + (advertisedPort == 0 ? 0 : advertisedPort - ports.first());
        try {
            return new URI(bound.getScheme() + "://"
                    + (name.contains(":") && !name.startsWith("[") ? "[" + name + "]" : name) + ":" + port
                    + bound.getRawPath());
        } catch (URISyntaxException e) {
            throw new DispatcheryException("cannot advertise the host \"" + name + "\": " + e.getReason(), e);
        }
    }
}
