package io.dispatchery.transport.netty;

import io.dispatchery.api.transport.Transport;
import io.dispatchery.testkit.contract.TransportContract;

class NettyTransportTest extends TransportContract {
    @Override
    protected Transport.Provider provider() {
        return new NettyTransportProvider();
    }
}
