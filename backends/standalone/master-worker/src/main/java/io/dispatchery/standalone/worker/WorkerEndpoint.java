package io.dispatchery.standalone.worker;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.backend.standalone.protocol.Booking;
import io.dispatchery.backend.standalone.protocol.ClusterCodec;
import io.dispatchery.backend.standalone.protocol.ClusterMessage;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorEnded;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.KillExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.LaunchExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.LogTail;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RegisterWorker;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestLog;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.WorkerDraining;
import io.dispatchery.backend.standalone.protocol.Command;
import io.dispatchery.backend.standalone.protocol.ExecutorKey;
import io.dispatchery.backend.standalone.protocol.MasterLink;
import io.dispatchery.backend.standalone.protocol.Masters.Contact;
import io.dispatchery.backend.standalone.protocol.WorkerOffer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs what its Master sends, and serves logs to any peer. It knows the executors best, so it guards its own room. */
final class WorkerEndpoint implements RpcEndpoint<ClusterMessage>, MasterLink.Member {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerEndpoint.class);
    private static final Duration REGISTER_PATIENCE = Duration.ofSeconds(30);
    private static final int REMEMBERED_ENDS = 100;

    private final WorkerOffer offer;
    private final String host;
    private final List<String> moreArguments;
    private final WorkDirectory work;
    private final Executor threads;
    private final Map<ExecutorKey, BookedExecutor> running = new LinkedHashMap<>();
    private final Set<ExecutorKey> dismissed = new HashSet<>();
    private final Map<ExecutorKey, ExecutorEnded> ended = new LinkedHashMap<>();

    /** These are the logs of running executors and of those that ended lately. A peer's name for a log is only ever a key here. */
    private final Map<String, BookedExecutor> logs = new HashMap<>();

    private Contact contact;
    private String lastTrouble = "";
    private boolean draining;

    WorkerEndpoint(
            WorkerOffer offer,
            String host,
            List<String> moreArguments,
            WorkDirectory work,
            Executor threads,
            Contact contact) {
        this.offer = offer;
        this.host = host;
        this.moreArguments = moreArguments;
        this.work = work;
        this.threads = threads;
        this.contact = contact;
    }

    @Override
    public synchronized CompletableFuture<ClusterMessage> register(Contact newContact) {
        LOG.info("Registering with the Master on {}", newContact.peer().host());
        contact = newContact;
        lastTrouble = "";
        return contact.master()
                .ask(new RegisterWorker(offer, draining, bookings(), List.copyOf(ended.values())), REGISTER_PATIENCE);
    }

    @Override
    public synchronized void lostMaster(String reason) {
        if (!reason.equals(lastTrouble)) {
            lastTrouble = reason;
            LOG.warn("No Master answers: {}", reason);
        }
    }

    @Override
    public MessageCodec<ClusterMessage> codec() {
        return ClusterCodec.INSTANCE;
    }

    @Override
    public synchronized void receive(ClusterMessage message, RpcPeer sender) {
        if (!sender.equals(contact.peer())) {
            return;
        }
        if (message instanceof LaunchExecutor launch
                && !running.containsKey(launch.booking().key())) {
            launch(launch.booking(), launch.command());
        } else if (message instanceof KillExecutor kill) {
            BookedExecutor executor = running.get(kill.key());
            if (executor != null) {
                dismissed.add(kill.key());
                executor.kill();
            }
        }
    }

    @Override
    public synchronized void receiveAndReply(ClusterMessage message, RpcCall<ClusterMessage> call) {
        BookedExecutor executor = message instanceof RequestLog request ? logs.get(request.name()) : null;
        if (executor == null) {
            throw new DispatcheryException("the Worker has no such log; it keeps those of running executors, and of"
                    + " the last " + REMEMBERED_ENDS + " that ended");
        }
        call.reply(new LogTail(executor.logTail()));
    }

    private void launch(Booking booking, Command command) {
        ExecutorKey key = booking.key();
        if (draining || !offer.hasRoom(booking.cores(), booking.memoryBytes(), bookings())) {
            report(key, ExitCause.preempted("the Worker at " + offer.url() + " has no room for it"));
            return;
        }
        try {
            ExecutorLaunch given = command.launch(booking);
            List<String> arguments = new ArrayList<>(given.arguments());
            arguments.addAll(moreArguments);
            ExecutorLaunch launch =
                    given.toBuilder().arguments(arguments).build().fill(host, offer.url());
            BookedExecutor executor = BookedExecutor.start(booking, launch, offer.logOf(key), work);
            LOG.info("Started {}", key);
            running.put(key, executor);
            ended.remove(key);
            logs.put(key.logName(), executor);
            threads.execute(() -> watch(executor));
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot start {}: {}", key, e.toString());
            report(key, ExitCause.failed("the Worker at " + offer.url() + " cannot start it: " + e));
        }
    }

    private void watch(BookedExecutor executor) {
        try {
            exited(executor.booking.key(), executor.awaitEnd());
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void exited(ExecutorKey key, String how) {
        LOG.info("Ended {}", key);
        running.remove(key);
        notifyAll();
        if (dismissed.remove(key)) {
            report(key, ExitCause.preempted("the Master had it stopped"));
        } else {
            report(key, draining ? ExitCause.preempted("its Worker is shutting down") : ExitCause.failed(how));
        }
    }

    /** If the message is lost with its connection, the next registration makes up for it. */
    private void report(ExecutorKey key, ExitCause cause) {
        ExecutorEnded end = new ExecutorEnded(key, cause);
        ended.put(key, end);
        if (ended.size() > REMEMBERED_ENDS) {
            ExecutorKey oldest = ended.keySet().iterator().next();
            ended.remove(oldest);
            logs.remove(oldest.logName());
        }
        contact.master().send(end);
    }

    private List<Booking> bookings() {
        return running.values().stream().map(executor -> executor.booking).toList();
    }

    /** Takes no more executors, lets its own drain for that long, and kills those that are left. */
    synchronized void shutDown(Duration grace) throws InterruptedException {
        draining = true;
        contact.master().send(new WorkerDraining());
        try {
            running.values().forEach(BookedExecutor::drain);
            awaitNone(grace);
        } finally {
            running.values().forEach(BookedExecutor::kill);
        }
        awaitNone(Duration.ofSeconds(10));
    }

    private void awaitNone(Duration patience) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.NANOSECONDS.convert(patience);
        while (!running.isEmpty() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }
}
