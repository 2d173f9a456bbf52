package io.dispatchery.client.graph;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.task.result.CallReport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Starts the actors of one cluster, and takes their attempts' reports to them, on the scheduler's loop. */
public final class Supervisors implements RpcEndpoint<CallReport> {
    private final RefGraph graph;
    private final Map<Long, Supervisor> byBatch = new HashMap<>();
    private final AtomicLong nextId = new AtomicLong();
    private long nextBatch;

    private Supervisors(RefGraph graph) {
        this.graph = graph;
    }

    /** To be called once for each driver. */
    public static Supervisors start(Driver driver, RefGraph graph) {
        Supervisors supervisors = new Supervisors(graph);
        driver.rpc().register(CallReport.ENDPOINT, supervisors, driver.loop());
        return supervisors;
    }

    /** Starts an actor whose object this job makes. The job has been through the interceptors. Thread-safe. */
    public Supervisor open(JobSpec constructor, int restarts) {
        Supervisor supervisor = new Supervisor(nextId.getAndIncrement(), graph, this, constructor, restarts);
        graph.execute(supervisor::advance);
        return supervisor;
    }

    /** Returns the number of a new batch, whose reports go to the supervisor until {@link #endBatch}. */
    long beginBatch(Supervisor supervisor) {
        byBatch.put(nextBatch, supervisor);
        return nextBatch++;
    }

    void endBatch(long batch) {
        byBatch.remove(batch);
    }

    @Override
    public MessageCodec<CallReport> codec() {
        return CallReport.CODEC;
    }

    @Override
    public void receiveAndReply(CallReport report, RpcCall<CallReport> call) {
        Supervisor supervisor = byBatch.get(report.batch());
        if (supervisor != null) {
            supervisor.progressed(report);
        }
        call.reply(new CallReport(report.batch(), List.of(), false));
    }
}
