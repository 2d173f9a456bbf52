package io.dispatchery.core.scheduler.attempt;

import io.dispatchery.core.protocol.GangHost;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What travels with a launch.
 *
 * @param payload the stage's, or null if the executor {@linkplain Attempts#isDefinedOn has it}
 * @param arguments one for each partition, or none
 * @param gang where the members of a gang run, if this is the first of them on its executor; otherwise empty
 * @param wantsResults whether a job asks for the stage's results
 * @param last whether no more of the stage is meant for this executor
 */
@SuppressWarnings("ArrayRecordComponent") // Opaque bytes, never compared.
public record LaunchContents(
        byte @Nullable [] payload, List<byte[]> arguments, List<GangHost> gang, boolean wantsResults, boolean last) {
    long bytes() {
        long bytes = payload == null ? 0 : payload.length;
        for (int i = 0; i < arguments.size(); i++) {
            bytes += arguments.get(i).length;
        }
        return bytes;
    }
}
