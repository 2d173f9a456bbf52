package io.dispatchery.console.model;

import java.util.OptionalLong;

/** The job or the stage that a view is about. With neither, the view is about the whole application. */
public record Scope(OptionalLong job, OptionalLong stage) {
    boolean includes(Origin origin) {
        return job.orElse(origin.job()) == origin.job() && stage.orElse(origin.stage()) == origin.stage();
    }
}
