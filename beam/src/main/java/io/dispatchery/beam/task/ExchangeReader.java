package io.dispatchery.beam.task;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.task.shuffle.spill.Entries;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;

/** The records of one segment of an exchange, from each of its writers in turn. */
final class ExchangeReader extends Entries {
    private final TaskContext context;
    private final Iterator<Program.Feed> feeds;
    private final int segment;
    private InputStream stream = InputStream.nullInputStream();
    private ByteSource source = new ByteSource(new byte[0]);

    ExchangeReader(TaskContext context, List<Program.Feed> feeds, int segment) {
        this.context = context;
        this.feeds = feeds.stream()
                .filter(feed -> feed.from() <= context.partition() && context.partition() < feed.to())
                .iterator();
        this.segment = segment;
    }

    @Override
    public boolean next() {
        context.checkKilled();
        if (!source.hasMore() && !openNext()) {
            return false;
        }
        int length = source.readCount();
        int offset = source.take(length);
        return found(0, source.array(), offset, length);
    }

    private boolean openNext() {
        do {
            try {
                stream.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            if (!feeds.hasNext()) {
                source = new ByteSource(new byte[0]);
                return false;
            }
            Program.Feed feed = feeds.next();
            if (feed.isValue()) {
                source = new ByteSource(context.input(feed.input()).result());
            } else {
                stream = context.input(feed.input()).read(feed.firstSegment() + segment);
                source = new ByteSource(stream);
            }
        } while (!source.hasMore());
        return true;
    }
}
