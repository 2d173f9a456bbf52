package io.dispatchery.client;

import io.dispatchery.client.plan.Receiver;
import io.dispatchery.task.shuffle.Sorting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

/** Keeps the highest records, and of equal ones the earliest. It holds at most twice as many as are wanted. */
final class TopRecords<T> implements Receiver<T> {
    private final int count;
    private final Comparator<? super T> order;
    private final UnaryOperator<T> capture;
    private final List<T> kept = new ArrayList<>();

    /** Whether the first {@code count} of the kept records are sorted, so that no lower one can be wanted. */
    private boolean full;

    /** @param capture makes a record safe to keep */
    TopRecords(int count, Comparator<? super T> order, UnaryOperator<T> capture) {
        this.count = count;
        this.order = Sorting.orderOf(order);
        this.capture = capture;
    }

    @Override
    public void accept(T record) {
        if (count > 0 && (!full || order.compare(record, kept.get(count - 1)) > 0)) {
            kept.add(capture.apply(record));
            if (kept.size() == 2L * count) {
                trim();
            }
        }
    }

    /** The records, highest first. */
    List<T> toList() {
        trim();
        return kept;
    }

    private void trim() {
        kept.sort(Collections.reverseOrder(order));
        full = kept.size() >= count;
        if (full) {
            kept.subList(count, kept.size()).clear();
        }
    }
}
