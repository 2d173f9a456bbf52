package io.dispatchery.task.shuffle.spill;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.metrics.Metric;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the groups of one reader, which keep their values in memory while they may, and then share one file. */
public final class Groups {
    private final Workspace workspace;
    private final Reservation memory;
    private @Nullable RandomAccessFile file;
    private long fileEnd;
    private long held;

    public Groups(Workspace workspace) {
        this.workspace = workspace;
        memory = new Reservation(workspace.context());
    }

    public Group create() {
        return new Group(this, workspace);
    }

    /** Says that the groups made so far are no longer the reader's to hold. */
    public void handOver() {
        held = 0;
        memory.release();
    }

    /** The values of a group in this order, by a stable sort that spills if the group did. The group is used up. */
    public <V> List<V> sorted(Group group, SortOrder order) throws IOException {
        if (!group.isSpilled()) {
            List<V> values = group.toList();
            values.sort(order);
            return values;
        }
        handOver();
        Sorter sorter = new Sorter(workspace, order);
        for (int page = 0; page < group.pages(); page++) {
            for (ByteSource source = group.take(page); source.hasMore(); ) {
                int start = source.position();
                long prefix = sorter.prefixOfNext(workspace.read(source));
                sorter.add(prefix, source.array(), start, source.position() - start);
            }
        }
        Group sorted = create();
        for (Entries values = sorter.sorted(); values.next(); ) {
            workspace.context().checkKilled();
            sorted.add(values.bytes(), values.offset(), values.length());
        }
        sorter.release();
        return sorted.toList();
    }

    boolean tryHold(long bytes) throws IOException {
        boolean covered = memory.covers(held + bytes);
        if (covered) {
            held += bytes;
        }
        return covered;
    }

    /** Returns where the page starts. */
    synchronized long store(ByteSink page) {
        try {
            if (file == null) {
                file = new RandomAccessFile(workspace.newFile(), "rw");
                workspace.context().onCompletion(file);
            }
            file.seek(fileEnd);
            file.write(page.array(), 0, page.size());
        } catch (IOException e) {
            throw workspace.diskFailure(e);
        }
        workspace.context().metrics().add(Metric.SPILLED_BYTES, page.size());
        fileEnd += page.size();
        return fileEnd - page.size();
    }

    synchronized byte[] load(long position, int length) {
        workspace.context().checkKilled();
        try {
            byte[] bytes = new byte[length];
            requireNonNull(file).seek(position);
            file.readFully(bytes);
            return bytes;
        } catch (IOException e) {
            throw workspace.diskFailure(e);
        }
    }
}
