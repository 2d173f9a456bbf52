package io.dispatchery.core.memory;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.DecodedSegment;
import java.lang.ref.SoftReference;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The decoded parts of an executor's blocks. They use only the memory that nobody else wants, and give it up at once, so they
 * never make anything spill. Their sizes are guesses, so the collector may take them too. The pool's monitor guards them.
 */
public final class DecodedBlocks {
    private final MemoryPool pool;
    /** By stage, oldest first, and then by the attempt that wrote the block. */
    private final Map<Long, Map<Long, Segment>> stages = new LinkedHashMap<>();

    private long bytes;

    DecodedBlocks(MemoryPool pool) {
        this.pool = pool;
    }

    /** A block is kept for one segment and one serializer's classes: those that were asked for first. */
    @SuppressWarnings("ReferenceEquality") // Each loader has one serializer.
    public DecodedSegment open(BlockId block, int number, Serializer serializer) {
        synchronized (pool) {
            Segment segment = stages.computeIfAbsent(block.stageId(), absent -> new HashMap<>())
                    .computeIfAbsent(block.attemptId(), absent -> new Segment(number, serializer));
            return segment.number == number && segment.serializer == serializer ? segment : DecodedSegment.NONE;
        }
    }

    public void remove(BlockId block) {
        synchronized (pool) {
            Map<Long, Segment> segments = stages.get(block.stageId());
            Segment segment = segments == null ? null : segments.remove(block.attemptId());
            if (segments != null && segment != null) {
                segment.close();
                stages.remove(block.stageId(), Map.of());
            }
        }
    }

    public void removeStage(long stageId) {
        synchronized (pool) {
            Map<Long, Segment> segments = stages.remove(stageId);
            if (segments != null) {
                segments.values().forEach(Segment::close);
            }
        }
    }

    /** Lets go of every object, and so of its class loader. */
    public void clear() {
        synchronized (pool) {
            shrinkTo(-1);
        }
    }

    /** Drops whole blocks, those of the oldest stage first. */
    void shrinkTo(long most) {
        while (bytes > most && !stages.isEmpty()) {
            Iterator<Map<Long, Segment>> oldest = stages.values().iterator();
            Map<Long, Segment> segments = oldest.next();
            Iterator<Segment> first = segments.values().iterator();
            first.next().close();
            first.remove();
            if (segments.isEmpty()) {
                oldest.remove();
            }
        }
    }

    private record Part(SoftReference<Object> object, long bytes) {}

    private final class Segment implements DecodedSegment {
        private final int number;
        private final Serializer serializer;
        private final Map<Long, Part> parts = new HashMap<>();
        private boolean closed;

        Segment(int number, Serializer serializer) {
            this.number = number;
            this.serializer = serializer;
        }

        @Override
        public @Nullable Object get(long offset) {
            synchronized (pool) {
                Part part = parts.get(offset);
                return part == null ? null : part.object.get();
            }
        }

        /** Nothing is dropped to make room, since jobs that read all of a cache in turn would then never find a part. */
        @Override
        public boolean offer(long offset, Object object, long heapBytes) {
            synchronized (pool) {
                Part old = parts.remove(offset);
                bytes -= old == null ? 0 : old.bytes;
                if (closed || heapBytes > pool.spare() - bytes) {
                    return false;
                }
                parts.put(offset, new Part(new SoftReference<>(object), heapBytes));
                bytes += heapBytes;
                return true;
            }
        }

        void close() {
            closed = true;
            parts.values().forEach(part -> bytes -= part.bytes);
            parts.clear();
        }
    }
}
