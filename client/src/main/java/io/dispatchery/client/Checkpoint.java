package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.client.plan.Planner;
import io.dispatchery.client.transfer.Receipt;
import io.dispatchery.client.transfer.Transfer;
import io.dispatchery.client.transfer.TransferClient;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** A recipe that reads a dataset's records from the driver's disk, where they outlive every executor. */
record Checkpoint<T>(Transfer transfer, Node.Stored<T> records) implements Node.Recipe<T> {
    /** Computes the dataset, and makes its node forget how. A cache of it is filled again from the checkpoint. */
    static <T> void take(Dataset<T> dataset) {
        if (dataset.node.recipe() instanceof Checkpoint) {
            return;
        }
        Session session = dataset.session;
        Transfer transfer = session.transfers().open();
        try {
            JobSpec job = dataset.job("checkpoint", records -> new Actions.Send("checkpoint", records, transfer.id()));
            transfer.accept(session.run(job, Results<Receipt>::toList));
            Fragment<T> reading =
                    Fragment.source("checkpoint", new Read<T>(transfer.id()), dataset.partitions(), List.of());
            Node.Stored<T> stored = new Node.Stored<>(reading, requireNonNull(job.classLoader()), Set.of());
            new Checkpoint<>(transfer, stored).install(dataset);
        } catch (RuntimeException | Error e) {
            transfer.close();
            throw e;
        }
    }

    /** Of checkpoints that threads take at once, the first to end stays, since its records may have been read. */
    private void install(Dataset<T> dataset) {
        Caches caches = dataset.session.caches();
        synchronized (caches) {
            if (dataset.node.recipe() instanceof Checkpoint) {
                transfer.close();
            } else if (caches.replaceRecipe(dataset.node, this)) {
                dataset.cache();
            }
        }
    }

    static void drop(Node<?> node) {
        if (node.recipe() instanceof Checkpoint<?> checkpoint) {
            checkpoint.transfer.close();
        }
    }

    @Override
    public Fragment<T> plan(Planner planner) {
        planner.keep(transfer);
        return records.plan(planner);
    }

    private record Read<T>(long transfer) implements Operator<T> {
        @Override
        public Iterator<T> pull(Partition partition) {
            TransferClient driver = new TransferClient(partition.context(), transfer);
            return Records.iterator("the checkpoint", new ByteSource(driver.download(partition.index())), partition);
        }
    }
}
