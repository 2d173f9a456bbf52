package io.dispatchery.clusters;

/** The backend's contract suite and its own faults need no manager from elsewhere, and so run in the ordinary build. */
class StandaloneIT extends Scenario {
    StandaloneIT() {
        super(new Standalone());
    }
}
