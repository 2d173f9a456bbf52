package io.dispatchery.console.model;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Chooses one page of the jobs. The text is a part of a job's name or reason, or its id. */
public record JobQuery(String text, Optional<Status> status, Sort sort, long skip) {
    private static final int PAGE = 200;

    /** What a job is doing, or how it ended. */
    public enum Status {
        RUNNING,
        WAITING,
        SUCCEEDED,
        FAILED,
        CANCELLED
    }

    /** Which jobs come first. */
    public enum Sort {
        /** Running jobs, then waiting ones, then failed ones, then the rest, each latest first. */
        URGENT,
        LATEST,
        EARLIEST,
        LONGEST,
        SHORTEST
    }

    Json answer(Application application, long now) {
        List<JobState> jobs = application.jobs.values().stream()
                .filter(job -> status.orElse(job.status()) == job.status() && job.mentions(text))
                .sorted(order(now))
                .toList();
        return new Json()
                .put("count", jobs.size())
                .put("pageSize", PAGE)
                .put(
                        "jobs",
                        jobs.stream()
                                .skip(skip)
                                .limit(PAGE)
                                .map(JobState::summary)
                                .toList());
    }

    private Comparator<JobState> order(long now) {
        Comparator<JobState> earliest = Comparator.comparingLong(job -> job.id);
        Comparator<JobState> shortest = Comparator.comparingLong(job -> job.duration(now));
        return switch (sort) {
            case URGENT ->
                Comparator.comparing(JobState::active)
                        .thenComparing(job -> job.status() == Status.RUNNING)
                        .thenComparing(JobState::failed)
                        .thenComparing(earliest)
                        .reversed();
            case LATEST -> earliest.reversed();
            case EARLIEST -> earliest;
            case LONGEST -> shortest.reversed();
            case SHORTEST -> shortest;
        };
    }
}
