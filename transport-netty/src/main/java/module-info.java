/** TCP and TLS on Netty's event loops. */
module io.dispatchery.transport.netty {
    requires transitive io.dispatchery.api;
    requires io.netty.common;
    requires io.netty.transport;
    requires static com.google.auto.service;

    provides io.dispatchery.api.transport.Transport.Provider with
            io.dispatchery.transport.netty.NettyTransportProvider;
}
