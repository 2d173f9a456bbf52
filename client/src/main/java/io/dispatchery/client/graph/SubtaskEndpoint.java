package io.dispatchery.client.graph;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.plugin.DaemonThreads;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.client.graph.SubtaskMessage.Close;
import io.dispatchery.client.graph.SubtaskMessage.Explain;
import io.dispatchery.client.graph.SubtaskMessage.Explanation;
import io.dispatchery.client.graph.SubtaskMessage.Failed;
import io.dispatchery.client.graph.SubtaskMessage.Flush;
import io.dispatchery.client.graph.SubtaskMessage.Start;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Adds the nodes that tasks ask for to a graph. It has a thread of its own, so that it refuses no message. */
public final class SubtaskEndpoint implements RpcEndpoint<SubtaskMessage>, AutoCloseable {
    private final Driver driver;
    private final RefGraph graph;
    private final Map<String, WorkMaker> makers = new ConcurrentHashMap<>();
    private final ExecutorService serial;
    private volatile @Nullable Thread thread;

    /** By the ids of their attempts. Only the endpoint's thread touches this. */
    private final Map<Long, Parent> parents = new HashMap<>();

    public SubtaskEndpoint(Driver driver, RefGraph graph) {
        this.driver = driver;
        this.graph = graph;
        this.serial = new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                this::newThread,
                new ThreadPoolExecutor.DiscardPolicy());
    }

    private Thread newThread(Runnable work) {
        Thread made = DaemonThreads.create("dispatchery-subtasks", driver.classLoader(), work);
        thread = made;
        return made;
    }

    /** Lets tasks ask for this kind of work. */
    public void offer(String kind, WorkMaker maker) {
        makers.put(kind, maker);
    }

    public void start() {
        driver.rpc().register(SubtaskMessage.ENDPOINT, this, serial);
    }

    @Override
    public MessageCodec<SubtaskMessage> codec() {
        return SubtaskMessage.CODEC;
    }

    @Override
    public void receive(SubtaskMessage message, RpcPeer sender) {
        RefId id = ((Close) message).id();
        Parent parent = parents.get(id.attemptId());
        if (parent != null) {
            parent.close(id);
        }
    }

    @Override
    public void receiveAndReply(SubtaskMessage message, RpcCall<SubtaskMessage> call) {
        if (message instanceof Flush) {
            graph.execute(() -> call.reply(message));
            return;
        }
        if (message instanceof Explain question) {
            Parent parent = parents.get(question.id().attemptId());
            call.reply(new Explanation(parent == null ? "closed" : parent.explain(question.id())));
            return;
        }
        Start request = (Start) message;
        try {
            parentOf(request).start(request, requireNonNull(makers.get(request.kind()), request.kind()), call::reply);
        } catch (RuntimeException e) {
            String reason = e instanceof DispatcheryException ? e.getMessage() : e.toString();
            call.reply(new Failed("\"" + request.name() + "\" cannot start: " + reason, new byte[0]));
        }
    }

    private Parent parentOf(Start request) {
        long attemptId = request.id().attemptId();
        Parent parent = parents.get(attemptId);
        if (parent == null) {
            JobSpec job =
                    driver.loop().follow(request.executorId(), attemptId, () -> serial.execute(() -> end(attemptId)));
            if (job == null) {
                throw new DispatcheryException("the task that asked for it has ended");
            }
            parent = new Parent(graph, job, driver.serializer(requireNonNull(job.classLoader())));
            parents.put(attemptId, parent);
        }
        return parent;
    }

    private void end(long attemptId) {
        Parent parent = parents.remove(attemptId);
        if (parent != null) {
            parent.end();
        }
    }

    @Override
    public void close() {
        serial.shutdownNow();
        Thread running = thread;
        try {
            if (running != null) {
                TimeUnit.SECONDS.timedJoin(running, 2);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
