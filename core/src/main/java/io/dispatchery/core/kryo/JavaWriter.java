package io.dispatchery.core.kryo;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.task.PermanentFailureException;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Writes a whole value by Java serialization, with a {@link StandIn} for each object that Java would refuse or harm. */
final class JavaWriter extends ObjectOutputStream {
    private final Shapes shapes;
    private final StandIn.Envelope envelope = new StandIn.Envelope();
    private final IdentityHashMap<Object, StandIn> unfinished = new IdentityHashMap<>();

    private JavaWriter(ByteSink sink, Shapes shapes) throws IOException {
        super(sink);
        this.shapes = shapes;
        enableReplaceObject(true);
    }

    static void write(Object value, ByteSink sink, Shapes shapes) {
        ByteSink stream = DeepStack.call(() -> toStream(value, shapes));
        sink.write(Tag.JAVA);
        sink.writeVarLong(stream.size());
        sink.write(stream.array(), 0, stream.size());
    }

    private static ByteSink toStream(Object value, Shapes shapes) {
        ByteSink stream = new ByteSink(512);
        try (JavaWriter writer = new JavaWriter(stream, shapes)) {
            writer.envelope.value = value;
            writer.writeObject(writer.envelope);
        } catch (Refusal | DispatcheryException e) {
            throw e;
        } catch (NotSerializableException e) {
            throw new PermanentFailureException(cannotWrite(value, e), e);
        } catch (IOException | RuntimeException e) {
            throw new DispatcheryException(cannotWrite(value, e), e);
        }
        return stream;
    }

    private static String cannotWrite(Object value, Exception cause) {
        return "cannot write " + value.getClass().getTypeName() + ": " + cause;
    }

    @Override
    protected void annotateClass(Class<?> type) {
        if (type != StandIn.class && type != StandIn.Envelope.class) {
            shapes.checkVisible(type);
        }
    }

    @Override
    protected void annotateProxyClass(Class<?> type) {
        for (Class<?> implemented : type.getInterfaces()) {
            shapes.checkVisible(implemented);
        }
    }

    @Override
    protected @Nullable Object replaceObject(@Nullable Object object) throws IOException {
        if (object == null || object == envelope || Scalars.includes(object)) {
            return object;
        }
        if (object instanceof StandIn standIn) {
            return standIn.closed ? replaceObject(standIn.original) : standIn;
        }
        if (object instanceof SerializedLambda lambda) {
            // With its captures written first, a cycle through them meets a lambda that can be made at once.
            if (lambda.getCapturedArgCount() > 0) {
                @Nullable Object[] captures = LambdaShape.captures(lambda);
                writeWithParts(new StandIn(lambda, null, captures.length, envelope), captures);
            }
            return lambda;
        }
        Shape shape = shapes.of(object);
        if (shape == null || (object instanceof Serializable && !shape.overridesJava())) {
            return object;
        }
        StandIn standIn = unfinished.get(object);
        if (standIn == null) {
            @Nullable Object[] parts = shape.split(object);
            standIn = new StandIn(object, shape.id, parts.length, envelope);
            unfinished.put(object, standIn);
            writeWithParts(standIn, parts);
            unfinished.remove(object);
            standIn.closed = true;
        } else if (!(shape instanceof ObjectShape)) {
            throw new Refusal(
                    object, "It holds itself, but can be made only after its contents; use a plain class in its place");
        }
        return standIn;
    }

    private void writeWithParts(StandIn standIn, @Nullable Object[] parts) throws IOException {
        writeObject(standIn);
        for (Object part : parts) {
            writeObject(part);
        }
    }
}
