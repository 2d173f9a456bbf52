package io.dispatchery.transport.netty;

import java.util.Map;

class TlsTransportTest extends NettyTransportTest {
    @Override
    protected Map<String, String> settings() {
        return Map.of("tls.loopback", "true");
    }
}
