package io.dispatchery.core.output;

import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a standard stream, and passes each call to the stream of the calling thread's attempt, or else to the
 * original. It overrides every way to print, so that text is encoded only by the stream that gets it, and so that no
 * task waits for the lock of a blocked original.
 */
@SuppressWarnings("AnnotateFormatMethod") // Its callers know it only as a print stream.
final class Tap extends PrintStream {
    final PrintStream original;
    private final boolean error;

    Tap(PrintStream original, boolean error) {
        super(original, false, charsetOf(error ? "stderr.encoding" : "stdout.encoding"));
        this.original = original;
        this.error = error;
    }

    /** From Java 18 on, a writer around a print stream asks it for its charset. */
    private static Charset charsetOf(String property) {
        String name = System.getProperty(property);
        return name != null && Charset.isSupported(name) ? Charset.forName(name) : Charset.defaultCharset();
    }

    private static boolean reachesOriginal(@Nullable PrintStream captured) {
        return captured == null || StandardStreams.leadToLog();
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        PrintStream captured = StandardStreams.captured(error);
        if (reachesOriginal(captured)) {
            original.write(bytes, offset, length);
        }
        if (captured != null) {
            captured.write(bytes, offset, length);
        }
    }

    @Override
    public void write(int value) {
        PrintStream captured = StandardStreams.captured(error);
        if (reachesOriginal(captured)) {
            original.write(value);
        }
        if (captured != null) {
            captured.write(value);
        }
    }

    @Override
    public void flush() {
        if (reachesOriginal(StandardStreams.captured(error))) {
            original.flush();
        }
    }

    /** A task that closes a writer around this stream must not silence the others. */
    @Override
    public void close() {
        if (StandardStreams.captured(error) == null) {
            original.close();
        }
    }

    @Override
    public boolean checkError() {
        return StandardStreams.captured(error) == null && original.checkError();
    }

    @Override
    public PrintStream format(String format, Object... arguments) {
        print(String.format(format, arguments));
        return this;
    }

    @Override
    public PrintStream format(@Nullable Locale locale, String format, Object... arguments) {
        print(String.format(locale, format, arguments));
        return this;
    }

    @Override
    public void print(@Nullable String text) {
        PrintStream captured = StandardStreams.captured(error);
        if (reachesOriginal(captured)) {
            original.print(text);
        }
        if (captured != null) {
            captured.print(text);
        }
    }

    @Override
    public void print(boolean value) {
        print(String.valueOf(value));
    }

    @Override
    public void print(char value) {
        print(String.valueOf(value));
    }

    @Override
    public void print(int value) {
        print(String.valueOf(value));
    }

    @Override
    public void print(long value) {
        print(String.valueOf(value));
    }

    @Override
    public void print(float value) {
        print(String.valueOf(value));
    }

    @Override
    public void print(double value) {
        print(String.valueOf(value));
    }

    @Override
    public void print(char[] value) {
        print(String.valueOf(value));
    }

    @Override
    public void print(@Nullable Object value) {
        print(String.valueOf(value));
    }

    @Override
    public void println(@Nullable String text) {
        PrintStream captured = StandardStreams.captured(error);
        if (reachesOriginal(captured)) {
            original.println(text);
        }
        if (captured != null) {
            captured.println(text);
        }
    }

    @Override
    public void println() {
        println("");
    }

    @Override
    public void println(boolean value) {
        println(String.valueOf(value));
    }

    @Override
    public void println(char value) {
        println(String.valueOf(value));
    }

    @Override
    public void println(int value) {
        println(String.valueOf(value));
    }

    @Override
    public void println(long value) {
        println(String.valueOf(value));
    }

    @Override
    public void println(float value) {
        println(String.valueOf(value));
    }

    @Override
    public void println(double value) {
        println(String.valueOf(value));
    }

    @Override
    public void println(char[] value) {
        println(String.valueOf(value));
    }

    @Override
    public void println(@Nullable Object value) {
        println(String.valueOf(value));
    }
}
