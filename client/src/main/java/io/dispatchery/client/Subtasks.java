package io.dispatchery.client;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.graph.RefGraph;
import io.dispatchery.client.graph.SubtaskEndpoint;
import io.dispatchery.client.graph.WorkMaker;
import io.dispatchery.task.result.ValueFunction;
import io.dispatchery.task.result.ValueTask;

/** The kinds of work that every task may ask for: how a task writes each, and what the driver makes of that. */
final class Subtasks {
    /** A function of the arguments. */
    static final String COMPUTE = "compute";

    /** The outcome of the one argument. It has no body. */
    static final String AWAIT = "await";

    private Subtasks() {}

    /** The body of a {@link #COMPUTE}. With {@code sealing}, its success seals its arguments. */
    static byte[] encode(
            ValueFunction function, long codeId, JobOptions options, boolean sealing, Serializer serializer) {
        ByteSink out = new ByteSink();
        OptionsCodec.write(options, out);
        out.writeBytes(ValueTask.stage(function, serializer).payload());
        out.writeLong(codeId);
        out.writeBoolean(sealing);
        return out.toByteArray();
    }

    static void offerOn(SubtaskEndpoint endpoint, Driver driver, RefGraph graph) {
        endpoint.offer(AWAIT, request -> graph.await(request.arguments()));
        endpoint.offer(
                COMPUTE,
                request -> graph.computation(
                        driver.intercept(decode(request)), request.serializer(), request.arguments()));
    }

    private static JobSpec decode(WorkMaker.Request request) {
        ByteSource in = new ByteSource(request.body());
        JobOptions options = OptionsCodec.read(in);
        Stage stage = Stage.ofValue(ValueTask.KIND, in.readBytes())
                .withCodeId(in.readLong())
                .named(request.node().name())
                .withNeeds(options.needs());
        JobSpec job = options.applyTo(request.job(stage));
        return in.readBoolean() ? job.sealing() : job;
    }
}
