package io.dispatchery.task.shuffle;

/** Which rows a join gives. */
public enum JoinType {
    /** A row for each two records, one of each side, whose keys are the same. */
    INNER,
    /** Those of {@link #INNER}, and one for each left record that has no match. */
    LEFT_OUTER,
    /** Those of {@link #INNER}, and one for each right record that has no match. */
    RIGHT_OUTER,
    /** Those of both outer joins. */
    FULL_OUTER,
    /** Only the left records that have no match. */
    LEFT_ANTI;

    /** Whether a row may lack a right record. */
    public boolean keepsUnmatchedLeft() {
        return this == LEFT_OUTER || this == FULL_OUTER || this == LEFT_ANTI;
    }

    /** Whether a row may lack a left record. */
    public boolean keepsUnmatchedRight() {
        return this == RIGHT_OUTER || this == FULL_OUTER;
    }
}
