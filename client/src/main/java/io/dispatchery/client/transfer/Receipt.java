package io.dispatchery.client.transfer;

import java.io.Serializable;

/** What one attempt has uploaded. It is the attempt's result, so the driver learns only of the winners' uploads. */
public record Receipt(long attemptId, long bytes, long checksum) implements Serializable {
    public boolean hasSameBytesAs(Receipt other) {
        return bytes == other.bytes && checksum == other.checksum;
    }
}
