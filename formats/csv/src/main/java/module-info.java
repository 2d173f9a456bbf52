// CSV. It is open because its options are serialized. Its jar holds a relocated copy of the parser.
open module io.dispatchery.format.csv {
    requires transitive io.dispatchery.client;
    requires transitive io.dispatchery.format;
    requires static de.siegmar.fastcsv;

    exports io.dispatchery.format.csv;
}
