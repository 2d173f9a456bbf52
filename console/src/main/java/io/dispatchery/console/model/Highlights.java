package io.dispatchery.console.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Chooses, among all jobs, the few whose findings head the first page. */
final class Highlights {
    private static final int MOST_OF_A_KIND = 2;

    private Highlights() {}

    /**
     * The jobs that have held a slot for longest, the latest failures, the oldest job that waits for each reason, and the
     * longest job that has ended.
     */
    static List<Json> of(Application application, Running running) {
        Map<Long, Long> runningSince = new HashMap<>();
        for (StageState stage : application.stages.values()) {
            running.of(stage).forEach(attempt -> runningSince.merge(stage.job, attempt.start, Math::min));
        }
        List<JobState> active = new ArrayList<>();
        List<JobState> ended = new ArrayList<>();
        Map<String, List<JobState>> waiting = new LinkedHashMap<>();
        for (JobState job : application.jobs.values()) {
            if (job.status() == JobQuery.Status.WAITING) {
                waiting.computeIfAbsent(job.waiting, reason -> new ArrayList<>())
                        .add(job);
            } else {
                (job.active() ? active : ended).add(job);
            }
        }
        List<Json> chosen = new ArrayList<>();
        active.stream()
                .sorted(Comparator.comparingLong(job -> runningSince.getOrDefault(job.id, Long.MAX_VALUE)))
                .limit(MOST_OF_A_KIND)
                .forEach(job -> chosen.add(json(job)));
        List<JobState> failures = ended.stream()
                .filter(JobState::failed)
                .sorted(Comparator.comparingLong(job -> -job.end))
                .limit(MOST_OF_A_KIND)
                .toList();
        failures.forEach(job -> chosen.add(json(job)));
        waiting.values().stream()
                .limit(MOST_OF_A_KIND)
                .forEach(alike -> chosen.add(json(alike.get(0)).put("oldestOf", alike.size())));
        ended.stream()
                .max(Comparator.comparingLong(job -> job.end - job.start))
                .filter(job -> !failures.contains(job))
                .ifPresent(job -> chosen.add(json(job).put("longest", true)));
        return chosen;
    }

    private static Json json(JobState job) {
        return new Json().put("job", job.id);
    }
}
