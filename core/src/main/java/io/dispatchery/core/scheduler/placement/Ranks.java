package io.dispatchery.core.scheduler.placement;

/** What the policy says of a job's group, and of the job within it. The lower goes first. */
record Ranks(double group, double job) {}
