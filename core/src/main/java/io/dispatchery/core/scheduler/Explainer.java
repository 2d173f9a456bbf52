package io.dispatchery.core.scheduler;

import io.dispatchery.api.job.Needs;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Says what a job is doing, or what it waits for. */
final class Explainer {
    private final Membership members;
    private final Fleet fleet;
    private List<Attempt> stuck = List.of();

    Explainer(Membership members, Fleet fleet) {
        this.members = members;
        this.fleet = fleet;
    }

    /** The attempts that have outstayed their kill. */
    void stuck(List<Attempt> attempts) {
        stuck = attempts;
    }

    String explain(JobState job) {
        String obstacle = obstacle(job);
        if (obstacle != null) {
            return obstacle;
        }
        StringJoiner running = new StringJoiner("; ");
        for (StageState stage : job.stages) {
            if (stage.attempts > 0 && stage.neededCount > 0) {
                running.add("running " + stage.spec + ": " + stage.ledger.presentCount() + " of " + stage.partitions()
                        + " tasks done, " + stage.attempts + " on executors");
            }
        }
        if (running.length() > 0) {
            // A stuck attempt that took no slot may still hold the thread that these wait for.
            return running + describeStuck();
        }
        for (StageState stage : job.stages) {
            if (stage.isReady()) {
                return "needs " + describe(stage) + "; waiting for other work to end (" + describeCluster() + ")";
            }
        }
        return "waiting to learn why an executor died";
    }

    /** Why the executors that there are could not run the job even if they were idle, or null if they could. */
    @Nullable
    String obstacle(JobState job) {
        for (StageState stage : job.stages) {
            if (stage.isReady() && !isPlaceable(stage)) {
                return describeObstacle(stage);
            }
        }
        return null;
    }

    private boolean isPlaceable(StageState stage) {
        long lacking = stage.isGang() ? stage.partitions() : 1;
        for (ExecutorData executor : members.all()) {
            if (!executor.draining && executor.suits(stage.spec)) {
                lacking -= capacityBesideStuck(executor, stage.spec.needs());
                if (lacking <= 0) {
                    return true;
                }
            }
        }
        return false;
    }

    /** How many attempts with these needs fit in the cores and resources that no stuck attempt holds. */
    private int capacityBesideStuck(ExecutorData executor, Needs needs) {
        int count = executor.capacity(needs);
        if (stuck.isEmpty()) {
            return count;
        }
        if (needs.cores() > 0) {
            count = Math.min(count, (executor.info.cores() - heldByStuck(executor, Needs::cores)) / needs.cores());
        }
        for (Map.Entry<String, Integer> need : needs.resources().entrySet()) {
            String name = need.getKey();
            int all = executor.info.resources().getOrDefault(name, List.of()).size();
            int held = heldByStuck(executor, theirs -> theirs.resources().getOrDefault(name, 0));
            count = Math.min(count, (all - held) / need.getValue());
        }
        return Math.max(count, 0);
    }

    private int heldByStuck(ExecutorData executor, ToIntFunction<Needs> amount) {
        return stuck.stream()
                .filter(attempt -> attempt.executor == executor && !attempt.ended)
                .map(attempt -> attempt.stage.spec.needs())
                .mapToInt(amount)
                .sum();
    }

    private String describeObstacle(StageState stage) {
        if (members.all().isEmpty()) {
            String missing = fleet.describeMissing();
            return "no executor has registered" + (missing.isEmpty() ? "" : " (" + missing + ")");
        }
        Set<String> kinds = new TreeSet<>();
        members.all().forEach(executor -> kinds.addAll(executor.kinds()));
        if (!kinds.contains(stage.spec.kind())) {
            return "no task kind \"" + stage.spec.kind() + "\" on any executor (found: " + String.join(", ", kinds)
                    + "); add its jar to the executors' class path";
        }
        boolean suited = members.all().stream().anyMatch(executor -> executor.suits(stage.spec));
        String problem = suited ? "the executors have no room for it" : "no executor has it";
        return "needs " + describe(stage) + "; " + problem + " (" + describeCluster() + ")";
    }

    private static String describe(StageState stage) {
        Needs needs = stage.spec.needs();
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
        for (ExecutorData executor : members.all()) {
            cores += executor.info.cores();
            executor.info
                    .resources()
                    .forEach((name, addresses) -> resources.merge(name, addresses.size(), Integer::sum));
        }
        int count = members.all().size();
        StringBuilder text = new StringBuilder(count + (count == 1 ? " executor" : " executors") + ": cores=" + cores);
        resources.forEach(
                (name, amount) -> text.append(", ").append(name).append('=').append(amount));
        String missing = fleet.describeMissing();
        return text + describeStuck() + (missing.isEmpty() ? "" : "; " + missing);
    }

    private String describeStuck() {
        for (Attempt attempt : stuck) {
            if (!attempt.ended) {
                return "; a slot is stuck on " + attempt + ", which ignores its kill";
            }
        }
        return "";
    }
}
