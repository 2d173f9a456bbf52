package io.dispatchery.core.gang;

import static java.util.Objects.requireNonNullElse;

import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.task.Gang;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.core.gang.GangMessage.Arrive;
import io.dispatchery.core.gang.GangMessage.Gathered;
import io.dispatchery.core.gang.GangMessage.Mismatch;
import io.dispatchery.core.protocol.GangHost;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;

/** One attempt's side of its gang. */
public final class GangMember implements Gang {
    /** A member waits for as long as its peers work. The job's deadline and attempt timeout bound that. */
    private static final Duration UNBOUNDED = Duration.ofDays(36_500);

    private static final byte[] NO_VALUE = {};

    private final TaskContext context;
    private final RpcEnv rpc;
    private final List<Member> members;
    private final List<GangHost> hostOfMember = new ArrayList<>();
    private final Map<String, CompletableFuture<RpcPeer>> connections = new ConcurrentHashMap<>();
    private final AtomicInteger rounds = new AtomicInteger();
    private volatile boolean serves;

    public GangMember(TaskContext context, List<GangHost> hosts, RpcEnv rpc) {
        this.context = context;
        this.rpc = rpc;
        List<Member> all = new ArrayList<>();
        for (GangHost host : hosts) {
            for (int i = 0; i < host.members(); i++) {
                all.add(new Member(all.size(), host.executorId(), host.host()));
                hostOfMember.add(host);
            }
        }
        this.members = List.copyOf(all);
    }

    /** The members of a launch have consecutive attempt ids. */
    @Override
    public long launchId() {
        return context.attemptId() - context.partition();
    }

    @Override
    public List<Member> members() {
        return members;
    }

    @Override
    public void barrier() throws InterruptedException {
        var unused = gather("barrier", NO_VALUE);
    }

    @Override
    public List<byte[]> allGather(byte[] value) throws InterruptedException {
        long limit = context.resultLimit() / members.size() / members.size();
        if (value.length > limit) {
            throw new PermanentFailureException("in a gang of " + members.size() + ", allGather takes at most " + limit
                    + " bytes from each member, not " + value.length
                    + "; send large values from member to member, with Gang.serve and Gang.endpoint");
        }
        return gather("allGather", value);
    }

    private List<byte[]> gather(String operation, byte[] value) throws InterruptedException {
        int round = rounds.getAndIncrement();
        Arrive arrival = new Arrive(
                context.jobId(),
                context.executorId(),
                launchId(),
                members.size(),
                context.partition(),
                round,
                operation,
                value);
        GangMessage answer = await(context.driver()
                .endpoint(GangCoordinator.NAME, GangMessage.CODEC)
                .ask(arrival, UNBOUNDED));
        if (answer instanceof Mismatch mismatch) {
            throw new PermanentFailureException(mismatch.reason());
        }
        return ((Gathered) answer).values();
    }

    @Override
    public <M> void serve(RpcEndpoint<M> endpoint) throws InterruptedException {
        String name = endpointOf(context.partition());
        rpc.register(name, endpoint);
        context.onCompletion(() -> rpc.unregister(name));
        serves = true;
        var unused = gather("serve", NO_VALUE);
    }

    @Override
    public <M> RpcEndpointRef<M> endpoint(int member, MessageCodec<M> codec) throws InterruptedException {
        if (!serves) {
            throw new PermanentFailureException(
                    "the members of this gang have no endpoints; call Gang.serve in every member first");
        }
        return executor(member).endpoint(endpointOf(member), codec);
    }

    private String endpointOf(int member) {
        return "member " + member + " of gang " + launchId();
    }

    @Override
    public RpcPeer executor(int member) throws InterruptedException {
        GangHost host = hostOfMember.get(member);
        if (host.address().isEmpty()) {
            throw new PermanentFailureException("member " + member + " of a gang runs on executor " + host.executorId()
                    + ", which has no address to connect to; set executor.listen=true, or use allGather");
        }
        return await(connections.computeIfAbsent(host.address(), this::connect));
    }

    private CompletableFuture<RpcPeer> connect(String address) {
        CompletableFuture<RpcPeer> connection = rpc.connect(URI.create(address));
        context.onCompletion(() -> {
            var unused = connection.thenAccept(peer -> peer.disconnect("the member has ended"));
        });
        return connection;
    }

    private static <T> T await(CompletableFuture<T> future) throws InterruptedException {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw new RpcException(
                    String.valueOf(requireNonNullElse(e.getCause(), e).getMessage()), e);
        }
    }
}
