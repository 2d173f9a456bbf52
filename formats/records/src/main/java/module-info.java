// What the formats share. A user's module opens the packages of its records to this one.
open module io.dispatchery.format {
    requires transitive io.dispatchery.api;

    exports io.dispatchery.format;
    exports io.dispatchery.format.record;
    exports io.dispatchery.format.text;
}
