package io.dispatchery.core.executor;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.core.block.BlockManager;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.block.Locations;
import io.dispatchery.core.control.Assignment;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The blocks of value stages that attempts here have read. Each is copied from its holder once, and decoded once if
 * nothing in it can change. Only the executor's loop calls this class, and any thread may use a {@link Value}.
 */
final class ValueBlocks {
    private final BlockManager blocks;
    private final Holder self;

    /** The values are kept by stage, and then by the attempt that wrote the block. */
    private final Map<Long, Map<Long, Value>> values = new HashMap<>();

    ValueBlocks(BlockManager blocks, String executorId) {
        this.blocks = blocks;
        this.self = new Holder(executorId, "");
    }

    /** The blocks that an attempt which is about to start may read, by the indexes of its inputs. */
    Map<Integer, Value> readBy(Assignment attempt) {
        if (attempt.oneToOneInputs().isEmpty()) {
            return Map.of();
        }
        Map<Integer, Value> read = new HashMap<>();
        for (Map.Entry<Integer, Locations> input : attempt.oneToOneInputs().entrySet()) {
            Locations locations = input.getValue();
            if (locations.result() != null && locations.holderOf()[0] != Locations.EMPTY) {
                read.put(input.getKey(), at(locations.stageId(), locations.attemptOf()[0]));
            }
        }
        return read;
    }

    private Value at(long stageId, long attemptId) {
        return values.computeIfAbsent(stageId, absent -> new HashMap<>())
                .computeIfAbsent(attemptId, absent -> new Value());
    }

    /** An attempt here has written the block of an object that cannot change. */
    void written(BlockId id, Decoded object) {
        at(id.stageId(), id.attemptId()).shared = new SoftReference<>(object);
    }

    /** The block has not won, or has been replaced. */
    void release(BlockId id) {
        values.computeIfPresent(id.stageId(), (stageId, versions) -> {
            versions.remove(id.attemptId());
            return versions.isEmpty() ? null : versions;
        });
    }

    /** Drops the stage's values. Call it before the stage's blocks are removed. */
    void release(long stageId) {
        Map<Long, Value> versions = values.remove(stageId);
        if (versions != null) {
            versions.values().forEach(value -> value.released = true);
        }
    }

    /** The object that a segment encodes, with the classes of this serializer. */
    record Decoded(Serializer serializer, int segment, Object object) {}

    /** One block. */
    final class Value {
        private final ReentrantLock copying = new ReentrantLock();
        private final ReentrantLock decoding = new ReentrantLock();
        private volatile boolean released;
        private volatile boolean mutable;
        private volatile @Nullable SoftReference<Decoded> shared;

        /** Where to read the block: here, unless copying it fails. Reading it from its holder then tells why. */
        Locations localize(Locations given) throws InterruptedException {
            int holder = given.holderOf()[0];
            if (holder < 0 || given.holders().get(holder).executorId().equals(self.executorId())) {
                return given;
            }
            BlockId id = new BlockId(given.stageId(), given.attemptOf()[0]);
            copying.lockInterruptibly();
            try {
                blocks.copyFrom(given.holders().get(holder), id);
            } catch (IOException e) {
                return given;
            } finally {
                copying.unlock();
            }
            if (released) {
                blocks.remove(id);
            }
            return new Locations(given.stageId(), given.first(), List.of(self), new int[1], given.attemptOf());
        }

        /** What the decoder gives, or else what it gave another attempt if that cannot change. */
        @Nullable
        Object decode(int segment, Serializer serializer, Callable<@Nullable Object> decoder) throws Exception {
            decoding.lockInterruptibly();
            try {
                SoftReference<Decoded> kept = shared;
                Decoded known = kept == null ? null : kept.get();
                if (known != null && known.serializer == serializer && known.segment == segment) {
                    return known.object;
                }
                if (!mutable) {
                    Object object = decoder.call();
                    if (object != null && serializer.isImmutable(object)) {
                        shared = new SoftReference<>(new Decoded(serializer, segment, object));
                    } else {
                        mutable = true;
                    }
                    return object;
                }
            } finally {
                decoding.unlock();
            }
            return decoder.call();
        }
    }
}
