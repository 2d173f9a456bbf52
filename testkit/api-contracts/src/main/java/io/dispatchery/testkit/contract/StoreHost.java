package io.dispatchery.testkit.contract;

import io.dispatchery.api.block.BlockStore;
import io.dispatchery.api.memory.MemoryAccount;
import io.dispatchery.api.memory.MemoryConsumer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands in for the executor that hosts a store, and watches the store's memory. */
final class StoreHost extends ForwardingContext implements BlockStore.Context {
    private final long capacity;
    private final List<MemoryAccount> accounts = new CopyOnWriteArrayList<>();
    private final List<MemoryConsumer> consumers = new CopyOnWriteArrayList<>();

    StoreHost(TestContext application, Path scratchDirectory, long memory) {
        super(new TestContext(
                application.applicationId(), application.settings(), application.classLoader(), scratchDirectory));
        // An executor keeps an eighth of its memory from its store.
        this.capacity = memory - memory / 8;
    }

    synchronized long reserved() {
        return accounts.stream().mapToLong(MemoryAccount::reserved).sum();
    }

    void askToSpill() throws IOException {
        for (MemoryConsumer consumer : consumers) {
            consumer.spill(Long.MAX_VALUE);
        }
    }

    @Override
    public MemoryAccount memory(MemoryConsumer consumer) {
        MemoryAccount account = new Account();
        accounts.add(account);
        consumers.add(consumer);
        return account;
    }

    /** It is as strict as an executor's. Once closed it grants nothing, and ignores late releases. */
    private final class Account implements MemoryAccount {
        private long reserved;
        private boolean closed;

        @Override
        public boolean tryReserve(long bytes) {
            if (bytes < 0) {
                throw new IllegalArgumentException("cannot reserve " + bytes + " bytes");
            }
            synchronized (StoreHost.this) {
                boolean granted = !closed && bytes <= capacity - StoreHost.this.reserved();
                reserved += granted ? bytes : 0;
                return granted;
            }
        }

        @Override
        public void release(long bytes) {
            synchronized (StoreHost.this) {
                if (closed) {
                    return;
                }
                if (bytes < 0 || bytes > reserved) {
                    throw new IllegalArgumentException(
                            "cannot release " + bytes + " bytes of " + reserved + " reserved");
                }
                reserved -= bytes;
            }
        }

        @Override
        public long reserved() {
            synchronized (StoreHost.this) {
                return reserved;
            }
        }

        @Override
        public void close() {
            synchronized (StoreHost.this) {
                reserved = 0;
                closed = true;
            }
        }
    }
}
