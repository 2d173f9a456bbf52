package io.dispatchery.testkit.contract;

import io.dispatchery.api.block.BlockStore;
import io.dispatchery.api.memory.MemoryAccount;
import io.dispatchery.api.memory.MemoryConsumer;
import io.dispatchery.core.memory.MemoryPool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands in for the executor that hosts a store, and watches the store's memory. */
final class StoreHost extends ForwardingContext implements BlockStore.Context {
    private final MemoryPool pool;
    private final List<MemoryAccount> accounts = new CopyOnWriteArrayList<>();
    private final List<MemoryConsumer> consumers = new CopyOnWriteArrayList<>();

    StoreHost(TestContext application, Path scratchDirectory, long memory) {
        super(new TestContext(
                application.applicationId(), application.settings(), application.classLoader(), scratchDirectory));
        this.pool = new MemoryPool(memory);
    }

    long reserved() {
        return accounts.stream().mapToLong(MemoryAccount::reserved).sum();
    }

    void askToSpill() throws IOException {
        for (MemoryConsumer consumer : consumers) {
            consumer.spill(Long.MAX_VALUE);
        }
    }

    @Override
    public MemoryAccount memory(MemoryConsumer consumer) {
        MemoryAccount account = pool.forStore(consumer);
        accounts.add(account);
        consumers.add(consumer);
        return account;
    }
}
