package io.dispatchery.examples.grpc;

import io.dispatchery.api.transport.Transport;
import io.dispatchery.testkit.contract.TransportContract;

class GrpcTransportTest extends TransportContract {
    @Override
    protected Transport.Provider provider() {
        return new GrpcTransportProvider();
    }
}
