package io.dispatchery.core.scheduler.cluster;

/**
 * How the fleet measures up to the tasks of one shortage that must start together, which may be a single one.
 *
 * @param lacking how many new executors it takes before the tasks can start
 * @param isInReach whether the tasks could start if every executor that may make way for them did
 */
record Fit(int lacking, boolean isInReach) {
    static Fit of(Shortage shortage, Fleet fleet, Membership members) {
        int together = shortage.wanted().together();
        long each = shortage.offeredCapacity();
        long present = 0;
        for (ExecutorState executor : members.all()) {
            int capacity = shortage.capacityOf(executor);
            present += capacity;
            if (present >= together) {
                return new Fit(0, true);
            }
            // An executor backend may offer more slots than the profile has cores.
            each = fleet.isLikeThoseFor(shortage, executor.id()) ? Math.max(each, capacity) : each;
        }
        int staying = shortage.isForUsualExecutors() ? 0 : fleet.min();
        long reach = (fleet.max() - staying) * each;
        for (ExecutorState executor : members.all()) {
            int capacity = shortage.capacityOf(executor);
            if (fleet.isUsual(executor.id()) && staying > 0) {
                staying--;
                reach += capacity;
            } else {
                reach += fleet.has(executor.id()) ? Math.max(0, capacity - each) : capacity;
            }
        }
        return new Fit((int) ((together - present + each - 1) / each), reach >= together);
    }
}
