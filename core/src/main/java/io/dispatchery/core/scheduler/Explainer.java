package io.dispatchery.core.scheduler;

import com.google.common.base.Joiner;
import io.dispatchery.api.job.Needs;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.cluster.Fleet;
import io.dispatchery.core.scheduler.cluster.Membership;
import io.dispatchery.core.scheduler.graph.Residents;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.job.JobTable;
import io.dispatchery.core.scheduler.job.TaskHistory;
import io.dispatchery.core.scheduler.placement.Placement;
import io.dispatchery.core.scheduler.plan.Lineage;
import io.dispatchery.core.scheduler.plan.StageWork;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToIntFunction;

/** Says what a job is doing, or what it waits for. */
final class Explainer {
    private final Membership members;
    private final Fleet fleet;
    private final Residents residents;
    private final JobTable table;
    private final Lineage lineage;
    private final Attempts attempts;
    private final Placement placement;
    private final Stacks stacks;

    Explainer(
            Membership members,
            Fleet fleet,
            Residents residents,
            JobTable table,
            Lineage lineage,
            Attempts attempts,
            Placement placement,
            Stacks stacks) {
        this.members = members;
        this.fleet = fleet;
        this.residents = residents;
        this.table = table;
        this.lineage = lineage;
        this.attempts = attempts;
        this.placement = placement;
        this.stacks = stacks;
    }

    /** Explains the job and its oldest subtask, each with its first error and the stack of its longest attempt. */
    String explain(long jobId) {
        Job job = table.find(jobId);
        if (job == null) {
            return "the job has ended";
        }
        Job subtask = table.oldestSubtaskOf(job);
        return explainInFull(job)
                + (subtask == null
                        ? ""
                        : "\nIts subtask \"" + subtask.spec().name() + "\" is not done: " + explainInFull(subtask));
    }

    private String explainInFull(Job job) {
        Collection<StageWork> stages = lineage.stagesOf(job);
        return explain(job, stages) + describeRetry(stages) + stacks.ofLongest(stages);
    }

    /** Takes the job with {@linkplain Lineage#stagesOf its stages}. */
    String explain(Job job, Collection<StageWork> stages) {
        StringJoiner running = new StringJoiner("; ");
        StageState ready = null;
        StageWork shared = null;
        for (StageWork work : stages) {
            StageState stage = work.stage();
            if (work.isReady() && !fits(stage)) {
                return obstacle(work);
            }
            if (work.partitions().running() > 0) {
                running.add("running " + stage + ": " + stage.ledger().presentCount() + " of " + stage.partitions()
                        + " tasks done, " + work.partitions().running() + " on executors");
            }
            ready = ready == null && work.isReady() ? stage : ready;
            shared = work.isActive() && !work.isOwnedBy(job) ? work : shared;
        }
        if (running.length() > 0) {
            return running + describeStuck();
        }
        if (ready != null && placement.isHeld()) {
            return "waiting for a listener, such as the event log, to catch up";
        }
        if (ready != null) {
            return "needs " + describe(ready) + "; waiting for other work to end (" + describeCluster() + ")";
        }
        return shared != null
                ? "waiting for " + shared.stage() + ", which runs for job "
                        + shared.owner().id()
                : "waiting to try a task again, after its back-off or once it is known why its executor died";
    }

    /** A line to add to an explanation if a task of the stages has thrown and is yet to succeed, or nothing. */
    private static String describeRetry(Collection<StageWork> stages) {
        for (StageWork work : stages) {
            Map<Integer, TaskHistory> histories = work.isActive() ? work.owner().histories(work.stage()) : Map.of();
            for (Map.Entry<Integer, TaskHistory> task : histories.entrySet()) {
                Ending.Failed thrown = task.getValue().thrownFirst();
                if (thrown != null) {
                    int failures = task.getValue().failures();
                    return "\nSo far task " + task.getKey() + " of " + work.stage() + " has failed "
                            + (failures == 1 ? "once, with " : failures + " times, first with ") + thrown.summary();
                }
            }
        }
        return "";
    }

    /** Whether the executors that there are could run the stage if they were idle. */
    boolean fits(StageState stage) {
        long lacking = stage.isGang() ? stage.partitions() : 1;
        for (ExecutorState executor : members.all()) {
            if (executor.isOpenTo(stage.spec().needs()) && suits(executor, stage)) {
                lacking -= capacityBesideStuck(executor, stage.spec().needs());
                if (lacking <= 0) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean suits(ExecutorState executor, StageState stage) {
        return executor.suits(stage.spec().kind(), stage.spec().needs());
    }

    /** How many attempts with these needs fit in the cores and resources that no stuck attempt holds. */
    private int capacityBesideStuck(ExecutorState executor, Needs needs) {
        int count = executor.slots().capacity(needs);
        if (attempts.stuck().isEmpty()) {
            return count;
        }
        if (needs.cores() > 0) {
            count = Math.min(count, (executor.slots().cores() - heldByStuck(executor, Needs::cores)) / needs.cores());
        }
        for (Map.Entry<String, Integer> need : needs.resources().entrySet()) {
            String name = need.getKey();
            int all = executor.slots().count(name);
            int held = heldByStuck(executor, theirs -> theirs.resources().getOrDefault(name, 0));
            count = Math.min(count, (all - held) / need.getValue());
        }
        return Math.max(count, 0);
    }

    private int heldByStuck(ExecutorState executor, ToIntFunction<Needs> amount) {
        return attempts.stuck().stream()
                .filter(attempt -> attempt.executor().equals(executor))
                .map(attempt -> attempt.stage().spec().needs())
                .mapToInt(amount)
                .sum();
    }

    /** Why a stage does not {@linkplain #fits fit}. */
    String obstacle(StageWork work) {
        StageState stage = work.stage();
        String growth = placement.obstacleToGrowth(work);
        if (growth.isEmpty()) {
            return describeLack(stage);
        }
        return (members.all().isEmpty() ? "needs " + describe(stage) : describeLack(stage)) + "; " + growth;
    }

    private String describeLack(StageState stage) {
        if (members.all().isEmpty()) {
            String missing = fleet.describeMissing();
            return "no executor has registered" + (missing.isEmpty() ? "" : " (" + missing + ")");
        }
        Set<String> kinds = new TreeSet<>();
        members.all().forEach(executor -> kinds.addAll(executor.kinds()));
        if (!kinds.contains(stage.spec().kind())) {
            return "no task kind \"" + stage.spec().kind() + "\" on any executor (found: " + String.join(", ", kinds)
                    + "); add its jar to the executors' class path";
        }
        boolean suited = members.all().stream()
                .anyMatch(executor -> executor.suitsWithoutResidents(
                        stage.spec().kind(), stage.spec().needs()));
        String problem = suited ? "the executors have no room for it" : "no executor has it";
        return "needs " + describe(stage) + "; " + problem + " (" + describeCluster() + ")";
    }

    private static String describe(StageState stage) {
        Needs needs = stage.spec().needs();
        StringJoiner parts = new StringJoiner(", ");
        if (needs.cores() > 1 || (needs.resources().isEmpty() && needs.labels().isEmpty())) {
            parts.add("cores=" + needs.cores());
        }
        needs.resources().forEach((name, amount) -> parts.add(name + "=" + amount));
        needs.labels().forEach((name, value) -> parts.add("label " + name + "=" + value));
        return parts + (needs.gang() ? " for each of a gang of " + stage.partitions() : "");
    }

    private String describeCluster() {
        Map<String, Integer> resources = new TreeMap<>();
        int cores = 0;
        for (ExecutorState executor : members.all()) {
            cores += executor.info().cores();
            executor.info()
                    .resources()
                    .forEach((name, addresses) -> resources.merge(name, addresses.size(), Integer::sum));
        }
        int count = members.all().size();
        StringBuilder text =
                new StringBuilder(count + (count == 1 ? " executor: cores=" : " executors, in all: cores=") + cores);
        resources.forEach(
                (name, amount) -> text.append(", ").append(name).append('=').append(amount));
        String missing = fleet.describeMissing();
        if (placement.isIsolating()) {
            text.append("; a task that may be killing executors runs alone, see the setting task.isolation");
        }
        return text + describeResidents() + describeStuck() + (missing.isEmpty() ? "" : "; " + missing);
    }

    /** What residents hold in all, and the name of one that holds something. Users know them as actors. */
    private String describeResidents() {
        Map<String, Integer> held = new TreeMap<>();
        String example = "";
        for (ExecutorState executor : members.all()) {
            held.merge("cores", executor.info().cores() - executor.slots().cores(), Integer::sum);
            executor.info()
                    .resources()
                    .forEach((name, all) ->
                            held.merge(name, all.size() - executor.slots().count(name), Integer::sum));
            example = example.isEmpty() ? residents.nameOfHolderOn(executor) : example;
        }
        held.values().removeIf(amount -> amount == 0);
        String amounts = Joiner.on(", ").withKeyValueSeparator("=").join(held);
        return held.isEmpty() ? "" : "; actors such as \"" + example + "\" hold " + amounts + " until they are closed";
    }

    private String describeStuck() {
        return attempts.stuck().isEmpty()
                ? attempts.slowestToEnd()
                        .map(attempt -> "; " + attempt + " was killed, and has yet to end")
                        .orElse("")
                : "; a slot is stuck on " + attempts.stuck().iterator().next() + ", which ignores its kill";
    }
}
