package io.dispatchery.client;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.graph.TaskCalls;
import java.io.Serializable;
import java.util.List;

/** Where an {@link Actor} sends its calls. It travels as a {@link Copy}. */
interface ActorTarget extends Serializable {
    <T> Ref<T> call(Serializable function, List<Ref<?>> arguments);

    void close();

    /** A handle that has travelled. It cannot change, so attempts can share the functions that hold it. */
    record Copy(String applicationId, long id, String description) implements ActorTarget {
        @Override
        public <T> Ref<T> call(Serializable function, List<Ref<?>> arguments) {
            TaskContext task = Session.ownTask(applicationId);
            if (task == null) {
                throw new PermanentFailureException("this handle of " + this
                        + " is a copy, which only a task of its own cluster can use, on the task's own thread");
            }
            TaskRefs refs = TaskRefs.of(task);
            refs.flushAtEnd();
            return refs.start(
                    TaskCalls.KIND,
                    FunctionNames.of(function),
                    () -> TaskCalls.encode(id, task, task.serializer().serialize(function)),
                    arguments);
        }

        @Override
        public void close() {
            throw new PermanentFailureException("only the driver's own handle can close " + this);
        }

        @Override
        public String toString() {
            return description;
        }
    }
}
