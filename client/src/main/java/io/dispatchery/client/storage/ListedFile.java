package io.dispatchery.client.storage;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A file as the driver found it.
 *
 * @param compressions null if the format wants the stored bytes
 * @param head the first bytes, if the driver has read them, which spares each split a request
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record ListedFile(
        Location location, Version version, @Nullable Compressions compressions, byte @Nullable [] head)
        implements Serializable {
    ListedFile withHead(byte[] bytes) {
        return new ListedFile(location, version, compressions, bytes);
    }
}
