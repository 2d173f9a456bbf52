package io.dispatchery.tests.contract;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.core.serializer.KryoProvider;
import io.dispatchery.testkit.contract.SerializerContract;

class KryoSerializerTest extends SerializerContract {
    @Override
    protected Serializer.Provider provider() {
        return new KryoProvider();
    }
}
