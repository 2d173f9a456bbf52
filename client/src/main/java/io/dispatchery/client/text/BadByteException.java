package io.dispatchery.client.text;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.task.PermanentFailureException;

/** A file is not in the encoding that it was read in. */
public final class BadByteException extends PermanentFailureException {
    private static final long serialVersionUID = 1;

    private final String problem;

    BadByteException(String problem) {
        super(problem + "; give textFile or the source the Charset that it is in");
        this.problem = problem;
    }

    /** The same error, for a user who has another way to name the encoding, or none. */
    public DispatcheryException withRemedy(String remedy) {
        return new DispatcheryException(problem + "; " + remedy, this);
    }
}
