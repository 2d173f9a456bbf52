package io.dispatchery.core.host;

/** A part whose closing waits for certain threads, so that those threads must not wait for its closing. */
public interface ThreadOwner {
    boolean ownsThisThread();
}
