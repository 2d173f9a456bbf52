package io.dispatchery.core.gang;

import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.core.gang.GangMessage.Arrive;
import io.dispatchery.core.gang.GangMessage.Gathered;
import io.dispatchery.core.gang.GangMessage.Mismatch;
import io.dispatchery.core.scheduler.Scheduler;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Holds the collective calls of a gang's members on the driver, until all have made them. It keeps nothing for a launch
 * between its calls. It runs on the scheduler's loop, so that it can ask which members still run.
 */
public final class GangCoordinator implements RpcEndpoint<GangMessage> {
    public static final String NAME = "gang";

    private final Scheduler scheduler;

    /** The calls that wait, by launch and then by member. */
    private final Map<Long, NavigableMap<Integer, Waiting>> rounds = new HashMap<>();

    private record Waiting(Arrive arrival, RpcCall<GangMessage> call) {}

    public GangCoordinator(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    @Override
    public MessageCodec<GangMessage> codec() {
        return GangMessage.CODEC;
    }

    @Override
    public void receiveAndReply(GangMessage message, RpcCall<GangMessage> call) {
        Arrive arrival = (Arrive) message;
        NavigableMap<Integer, Waiting> round = rounds.computeIfAbsent(arrival.launchId(), absent -> new TreeMap<>());
        Arrive other = round.isEmpty() ? arrival : round.firstEntry().getValue().arrival();
        Waiting earlier = round.put(arrival.member(), new Waiting(arrival, call));
        if (earlier != null) {
            earlier.call().fail(new RpcException("this member has made its next collective call"));
        }
        if (other.round() != arrival.round() || !other.operation().equals(arrival.operation())) {
            answer(round, mismatch(other, "member " + arrival.member() + " is in " + describe(arrival)));
            rounds.remove(arrival.launchId());
        } else if (round.size() == arrival.size()) {
            List<byte[]> values = new ArrayList<>();
            round.values().forEach(waiting -> values.add(waiting.arrival().value()));
            answer(round, new Gathered(values));
            rounds.remove(arrival.launchId());
        }
    }

    /** What the job's gangs wait for, as clauses to add to its explanation. */
    public String explain(long jobId) {
        StringBuilder text = new StringBuilder();
        for (NavigableMap<Integer, Waiting> round : rounds.values()) {
            Arrive first = round.firstEntry().getValue().arrival();
            if (first.jobId() == jobId) {
                BitSet missing = new BitSet();
                missing.set(0, first.size());
                round.keySet().forEach(missing::clear);
                text.append("; a gang is in " + describe(first) + ", and waits for the members " + missing);
            }
        }
        return text.toString();
    }

    /** Ends the waits for members that will never come. */
    public void tick() {
        rounds.values().removeIf(this::endIfHopeless);
    }

    private boolean endIfHopeless(NavigableMap<Integer, Waiting> round) {
        Arrive first = round.firstEntry().getValue().arrival();
        BitSet toCome = scheduler.liveMembers(first.executorId(), first.launchId() + first.member());
        if (toCome.isEmpty()) {
            round.values().forEach(waiting -> waiting.call().fail(new RpcException("the gang's launch has ended")));
            return true;
        }
        // A member that failed would have ended the whole launch, so one that is not live has succeeded.
        round.keySet().forEach(toCome::set);
        int ended = toCome.nextClearBit(0);
        if (ended < first.size()) {
            answer(round, mismatch(first, "member " + ended + " has ended without it"));
        }
        return ended < first.size();
    }

    private static Mismatch mismatch(Arrive waiting, String other) {
        return new Mismatch("member " + waiting.member() + " of a gang is in " + describe(waiting) + ", but " + other
                + "; every member must make the same collective calls, in the same order");
    }

    private static String describe(Arrive arrival) {
        return "its collective call " + (arrival.round() + 1) + ", " + arrival.operation() + "()";
    }

    private static void answer(Map<Integer, Waiting> round, GangMessage answer) {
        round.values().forEach(waiting -> waiting.call().reply(answer));
    }
}
