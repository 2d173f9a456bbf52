/** The Master and the Worker of a standalone cluster. */
module io.dispatchery.standalone {
    requires transitive io.dispatchery.backend.standalone;
    requires io.dispatchery.backend.launch;
    requires transitive io.dispatchery.core;
    requires jdk.management;
    requires org.slf4j;

    exports io.dispatchery.standalone to
            io.dispatchery.cli;
    exports io.dispatchery.standalone.master;
    exports io.dispatchery.standalone.worker;
}
