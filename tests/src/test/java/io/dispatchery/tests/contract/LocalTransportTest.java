package io.dispatchery.tests.contract;

import io.dispatchery.api.transport.Transport;
import io.dispatchery.testkit.contract.TransportContract;
import io.dispatchery.transport.local.LocalTransportProvider;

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
