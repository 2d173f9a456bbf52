/** What backends share: processes, launch scripts, log tails and the settings of nodes. */
module io.dispatchery.backend.launch {
    requires transitive io.dispatchery.api;

    exports io.dispatchery.backend.launch;
}
