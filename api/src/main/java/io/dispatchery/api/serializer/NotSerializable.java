package io.dispatchery.api.serializer;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a class or interface whose objects have meaning only in the JVM that made them. The built-in serializer refuses
 * them, and those of its subtypes, with the remedy given here. It has no effect on a class that implements {@link
 * java.io.Serializable}, or that has a registered serializer.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface NotSerializable {
    /** What to do instead, as whole sentences. They end the error's message. */
    String value();
}
