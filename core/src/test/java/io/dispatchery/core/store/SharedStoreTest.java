package io.dispatchery.core.store;

import io.dispatchery.api.block.BlockStore;
import io.dispatchery.testkit.contract.BlockStoreContract;
import java.nio.file.Path;
import java.util.Map;

class SharedStoreTest extends BlockStoreContract {
    @Override
    protected BlockStore.Provider provider() {
        return new SharedStoreProvider();
    }

    @Override
    protected Map<String, String> settings(Path directory) {
        return Map.of("store.dir", directory.toString());
    }
}
