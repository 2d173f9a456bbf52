package io.dispatchery.core.serializer;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.testkit.contract.SerializerContract;

class KryoSerializerTest extends SerializerContract {
    @Override
    protected Serializer.Provider provider() {
        return new KryoProvider();
    }
}
