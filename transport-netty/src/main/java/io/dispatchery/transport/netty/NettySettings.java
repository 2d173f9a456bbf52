package io.dispatchery.transport.netty;

import io.dispatchery.api.settings.Setting;
import java.time.Duration;
import java.util.List;

final class NettySettings {
    static final Setting<Integer> THREADS = Setting.integer(
            "netty.threads", 0, 0, 256, "Threads that move bytes. With 0, half the processors, from 1 to 8.");
    static final Setting<Duration> CONNECT_TIMEOUT = Setting.duration(
            "netty.connect.timeout", "30s", "How long a connection may take to open, and again to set up TLS.");
    static final Setting<Duration> KEEP_ALIVE = Setting.duration(
            "netty.keepalive",
            "30s",
            "How often TCP probes an idle connection, so that NAT and firewalls do not forget it.");
    static final Setting<Boolean> TLS_ON_LOOPBACK = Setting.flag(
            "tls.loopback", false, "Whether to use TLS on loopback too. Every other connection always has it.");
    static final Setting<String> KEY_STORE = Setting.text(
            "tls.keystore", "", "A PKCS #12 or JKS file with the key to listen with. By default a new key is made.");
    static final Setting<String> TRUST_STORE = Setting.text(
            "tls.truststore", "", "A PKCS #12 or JKS file with certificates, one of which must vouch for that key.");
    static final Setting<String> PASSWORD =
            Setting.password("tls.password", "The password of the key store and the trust store.");

    static final List<Setting<?>> ALL =
            List.of(THREADS, CONNECT_TIMEOUT, KEEP_ALIVE, TLS_ON_LOOPBACK, KEY_STORE, TRUST_STORE, PASSWORD);

    private NettySettings() {}
}
