// JSON Lines. It is open because its options are serialized. Its jar holds a relocated copy of the parser.
open module io.dispatchery.format.json {
    requires transitive io.dispatchery.client;
    requires transitive io.dispatchery.format;
    requires static com.fasterxml.jackson.core;

    exports io.dispatchery.format.json;
}
