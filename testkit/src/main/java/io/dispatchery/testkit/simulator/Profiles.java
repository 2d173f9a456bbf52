package io.dispatchery.testkit.simulator;

import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.api.job.Needs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the simulated backend offers for each set of needs, and whether it then keeps its word. */
final class Profiles {
    /** Each set of needs meets one of these for a whole run. */
    enum Conduct {
        OFFERS_THE_USUAL,
        KEEPS_ITS_WORD,
        STARTS_A_USUAL_ONE,
        REFUSES
    }

    /** What every usual executor has at least. */
    final ExecutorProfile usual;

    private final World world;
    private final boolean varies;
    private final Map<Needs, Conduct> conducts = new HashMap<>();
    private final Map<ExecutorProfile, Needs> offers = new HashMap<>();

    Profiles(World world, Scenario scenario) {
        this.world = world;
        this.varies = scenario.judged();
        this.usual = ExecutorProfile.of(scenario.leastCores(), 0).withResource(Program.GPU, List.of("0"));
    }

    ExecutorProfile offer(WaitingTasks tasks) {
        Needs needs = tasks.needs();
        if (conducts.computeIfAbsent(needs, this::choose) == Conduct.OFFERS_THE_USUAL) {
            return usual;
        }
        int cores = needs.cores() * (world.chance(0.3) ? tasks.together() : 1);
        // The size of the heap tells the offers apart.
        ExecutorProfile offer = usual.withCores(Math.max(usual.cores(), cores)).withMemoryBytes(1 + offers.size());
        for (Map.Entry<String, String> label : needs.labels().entrySet()) {
            offer = offer.withLabel(label.getKey(), label.getValue());
        }
        offers.put(offer, needs);
        return offer;
    }

    private Conduct choose(Needs needs) {
        if (!varies || needs.labels().containsValue("none")) {
            return Conduct.OFFERS_THE_USUAL;
        }
        if (usual.suits(needs)) {
            return world.chance(0.8) ? Conduct.OFFERS_THE_USUAL : Conduct.KEEPS_ITS_WORD;
        }
        return world.chance(0.4) ? Conduct.KEEPS_ITS_WORD : world.pick(List.of(Conduct.values()));
    }

    /** How the backend treats a request for this profile, which is null for the usual one. */
    Conduct conductFor(@Nullable ExecutorProfile profile) {
        Referee.check(profile == null || offers.containsKey(profile), "a profile was asked for that was not offered");
        return conducts.getOrDefault(offers.get(profile), Conduct.OFFERS_THE_USUAL);
    }

    /** Whether the driver has been offered executors for these needs that would come, and suit them. */
    boolean canServe(Needs needs) {
        return conducts.get(needs) == Conduct.KEEPS_ITS_WORD;
    }
}
