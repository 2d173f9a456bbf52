package io.dispatchery.core.scheduler;

import static com.google.common.base.Preconditions.checkState;

/** What holds of the scheduler's state after every turn. */
final class Invariants {
    private Invariants() {}

    static void check(Membership members, StageGraph graph, Jobs jobs) {
        for (ExecutorData executor : members.all()) {
            check(executor, members);
        }
        for (StageState stage : graph.all()) {
            check(stage);
        }
        for (JobState job : jobs.all()) {
            checkState(!job.isComplete(), "job %s is complete but has not ended", job.id);
            checkState(job.last.neededCount > 0, "job %s is incomplete but needs nothing", job.id);
        }
    }

    private static void check(ExecutorData executor, Membership members) {
        int cores = 0;
        for (Attempt attempt : executor.attempts.all()) {
            StageState stage = attempt.stage;
            cores += attempt.count * stage.spec.needs().cores();
            checkState(attempt.count == 1 || (!attempt.killed && attempt.twin == null), "%s is not set apart", attempt);
            for (int partition = attempt.partition; partition < attempt.end() && !attempt.killed; partition++) {
                Attempt first = stage.live[partition];
                checkState(stage.needed.get(partition), "%s runs unneeded", attempt);
                checkState(first != null && (first == attempt || first.twin == attempt), "%s is not live", attempt);
            }
        }
        checkState(cores == executor.usedCores, "%s counts %s cores for %s", executor, executor.usedCores, cores);
        checkState(
                !executor.isolated
                        || executor.attempts.size() == 1
                        || executor.attempts.all().stream().allMatch(attempt -> attempt.stage.isGang()),
                "%s runs a suspect in company",
                executor);
        boolean free = executor.freeCores() > 0 && !executor.draining && !executor.isolated;
        checkState(free == members.free().contains(executor), "%s is wrongly listed as free or busy", executor);
    }

    private static void check(StageState stage) {
        Ledger ledger = stage.ledger;
        checkState(stage.neededCount == stage.needed.cardinality(), "%s miscounts what it needs", stage.spec);
        checkState(!stage.needed.intersects(ledger.present()), "%s needs what it has", stage.spec);
        checkState(
                !stage.demands.isEmpty()
                        || stage.leases > 0
                        || (!stage.consumers.isEmpty() && ledger.present().isEmpty()),
                "%s is kept for nobody",
                stage.spec);
        checkState(
                ledger.isShared()
                        || ledger.heldBy(holder -> holder.departed).findAny().isEmpty(),
                "%s has a block on a departed executor",
                stage.spec);
        for (int partition = 0; partition < stage.partitions(); partition++) {
            Trouble trouble = stage.troubles.get(partition);
            boolean seenTo = stage.live[partition] != null
                    || stage.pending.get(partition)
                    || stage.retries.contains(partition)
                    || (trouble != null && trouble.awaitsVerdict && stage.needed.get(partition));
            checkState(
                    seenTo == stage.needed.get(partition), "task %s of %s is lost or surplus", partition, stage.spec);
        }
        JobState owner = stage.owner();
        checkState(
                !stage.isReady() || (owner != null && owner.ready.contains(stage)),
                "%s is ready but not offered",
                stage.spec);
    }
}
