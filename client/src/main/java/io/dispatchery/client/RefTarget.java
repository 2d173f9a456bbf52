package io.dispatchery.client;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.graph.RefId;
import java.io.Serializable;

/** What a {@link Ref} stands for. It travels as a {@link Copy}. */
interface RefTarget extends Serializable {
    String name();

    /** The way to the value from the calling thread. Throws if there is none. */
    RefLink link();

    /** A ref that has travelled. It cannot change, so attempts can share what holds it, and each reads the value for itself. */
    record Copy(String applicationId, RefId id, String name) implements RefTarget {
        @Override
        public RefLink link() {
            TaskContext task = Session.ownTask(applicationId);
            if (task == null) {
                throw new PermanentFailureException(
                        "the ref \"" + name
                                + "\" is a copy, which only a task of its own cluster can use, on the task's own thread; get its value there, and pass that on");
            }
            return TaskRefs.of(task).captured(id, name);
        }
    }
}
