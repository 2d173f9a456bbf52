package io.dispatchery.transport.local;

import io.dispatchery.api.transport.Transport;
import io.dispatchery.testkit.contract.TransportContract;

class LocalTransportTest extends TransportContract {
    @Override
    protected Transport.Provider provider() {
        return new LocalTransportProvider();
    }

    @Override
    protected boolean crossesProcesses() {
        return false;
    }
}
