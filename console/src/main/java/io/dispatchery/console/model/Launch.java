package io.dispatchery.console.model;

import io.dispatchery.api.event.AttemptInfo;

/** The sending of an attempt, which may then wait for a slot. It is cold if its executor had finished nothing. */
record Launch(AttemptInfo info, long time, boolean cold) {
    /** That of the attempt which comes this many places later in a range. */
    Launch plus(int places) {
        return places == 0 ? this : new Launch(info.plus(places), time, cold);
    }
}
