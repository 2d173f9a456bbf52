package io.dispatchery.console.model;

/** The job and the stage whose tasks printed or threw something. */
record Origin(long job, long stage) {}
