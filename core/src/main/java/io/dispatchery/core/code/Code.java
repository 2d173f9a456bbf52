package io.dispatchery.core.code;

/**
 * The classes of a stage. Executors know the loader by its id, which is good for as long as this record is held.
 *
 * @param loader the loader on the driver
 */
public record Code(long id, ClassLoader loader) {
    /** The classes of the driver's class path. */
    public static final Code SYSTEM = new Code(0, ClassLoader.getSystemClassLoader());
}
