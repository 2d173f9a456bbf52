package io.dispatchery.console.model;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The samples of a stage's stacks, as a tree of calls. Once the tree is full, new calls count as one, "...". */
final class Profile extends Recent.Value {
    private static final int MOST_FRAMES = 3_000;
    private static final int MOST_DEPTH = 200;
    private static final String OTHERS = "...";

    private static final Pattern PLATFORM = Pattern.compile("(\\.\\.|java|javax|jdk|sun|com\\.sun|kotlin|scala"
            + "|io\\.dispatchery\\.(api|backend|client|core|format|task|transport))\\.");

    private final Frame root = new Frame(0, null, "");

    /** Each frame comes after its caller. */
    private final Map<Call, Frame> frames = new LinkedHashMap<>();

    private long bytes = 400;

    private record Call(int caller, String method) {}

    private static final class Frame {
        final int id;
        final int caller;
        final String method;
        final boolean own;

        /** The innermost method of the user's on the way here, or this one if there is none. */
        final String blamed;

        /** The method of the platform that the blamed one has called on the way here. It is empty if there is none. */
        final String entered;

        private final boolean belowOwn;

        long samples;

        /** How many of the samples end here. */
        long self;

        Frame(int id, @Nullable Frame caller, String method) {
            this.id = id;
            this.caller = caller == null ? -1 : caller.id;
            this.method = method;
            own = caller != null && isOwn(method);
            if (own || caller == null || !caller.belowOwn) {
                belowOwn = own;
                blamed = method;
                entered = "";
            } else {
                belowOwn = true;
                blamed = caller.blamed;
                entered = caller.own ? method : caller.entered;
            }
        }
    }

    /** Whether the method is of the user's program or its libraries. */
    static boolean isOwn(String method) {
        return !PLATFORM.matcher(method).lookingAt();
    }

    void add(List<String> stack, int samples) {
        if (samples <= 0 || stack.isEmpty()) {
            return;
        }
        Frame frame = root;
        frame.samples += samples;
        for (String method : stack.subList(0, Math.min(MOST_DEPTH, stack.size()))) {
            Call call = new Call(frame.id, Text.name(method));
            boolean fits = frames.size() < MOST_FRAMES || frames.containsKey(call);
            frame = callee(frame, fits ? call : new Call(frame.id, OTHERS));
            frame.samples += samples;
            if (!fits) {
                break;
            }
        }
        frame.self += samples;
    }

    /** The frames, whose ids stay the same as samples are added. The first one, with the id 0, holds all samples. */
    List<Json> frames() {
        List<Json> views = new ArrayList<>(List.of(new Json().put("frame", 0).put("samples", root.samples)));
        for (Frame frame : frames.values()) {
            views.add(new Json()
                    .put("frame", frame.id)
                    .put("caller", frame.caller)
                    .put("method", frame.method)
                    .put("own", frame.own)
                    .put("samples", frame.samples));
        }
        return views;
    }

    /** The user's method that most samples were in, counting what it calls of the platform, and its costliest such call. */
    @Nullable
    Json hotMethod() {
        Map.Entry<String, Long> hot = heaviest(frames.values().stream(), frame -> frame.blamed);
        if (hot == null) {
            return null;
        }
        Map.Entry<String, Long> call = heaviest(
                frames.values().stream().filter(frame -> frame.blamed.equals(hot.getKey()) && !frame.entered.isEmpty()),
                frame -> frame.entered);
        return new Json()
                .put("method", hot.getKey())
                .put("samples", hot.getValue())
                .put("call", call == null ? null : call.getKey())
                .put("callSamples", call == null ? null : call.getValue())
                .put("allSamples", root.samples);
    }

    private static Map.@Nullable Entry<String, Long> heaviest(Stream<Frame> frames, Function<Frame, String> name) {
        return frames.collect(Collectors.toMap(name, frame -> frame.self, Long::sum)).entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .orElse(null);
    }

    @Override
    long bytes() {
        return bytes;
    }

    @Override
    boolean active() {
        return false;
    }

    private Frame callee(Frame caller, Call call) {
        Frame frame = frames.get(call);
        if (frame == null) {
            frame = new Frame(frames.size() + 1, caller, call.method());
            frames.put(call, frame);
            bytes += 180 + Text.bytes(call.method());
        }
        return frame;
    }
}
