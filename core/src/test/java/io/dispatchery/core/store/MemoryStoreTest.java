package io.dispatchery.core.store;

import io.dispatchery.api.block.BlockStore;
import io.dispatchery.testkit.contract.BlockStoreContract;

class MemoryStoreTest extends BlockStoreContract {
    @Override
    protected BlockStore.Provider provider() {
        return new MemoryStoreProvider();
    }
}
