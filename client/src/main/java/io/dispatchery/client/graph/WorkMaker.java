package io.dispatchery.client.graph;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.BroadcastLease;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import java.util.List;
import java.util.Set;

/** Makes one kind of work that tasks ask for. It is called in the order of each task's requests, and all of them wait for it. */
@FunctionalInterface
public interface WorkMaker {
    /** Whatever this throws fails the request. */
    Work make(Request request);

    /**
     * What a task has asked for.
     *
     * @param node the node that the work is for, which is yet to be added
     * @param parent the job that the task runs for, with the task's class loader
     * @param serializer the one for that loader
     * @param captured the leases that a stage must name if it has the functions that are in the body
     */
    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes, never compared.
    record Request(
            RefNode node,
            long parentId,
            JobSpec parent,
            Serializer serializer,
            byte[] body,
            List<RefNode> arguments,
            Set<BroadcastLease> captured) {
        /** A job that has what it inherits from its parent. */
        public JobSpec job(Stage stage) {
            JobSpec job = JobSpec.of(captured.isEmpty() ? stage : stage.withBroadcastLeases(captured))
                    .withParent(parentId)
                    .withClassLoader(requireNonNull(parent.classLoader()))
                    .withGroup(parent.group())
                    .withPriority(parent.priority())
                    .withWeight(parent.weight());
            return parent.properties().isEmpty() ? job : job.withProperties(parent.properties());
        }
    }
}
