package io.dispatchery.core.protocol;

/**
 * An executor that runs consecutive members of a gang.
 *
 * @param address where it listens; empty if it has no address of its own
 */
public record GangHost(String executorId, String host, String address, int members) {}
