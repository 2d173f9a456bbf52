package io.dispatchery.core.rpc;

import java.util.zip.CRC32C;

/**
 * The checksums of the frames that go one way. Each is a CRC32C over the frame with its sequence number in the
 * checksum's place, so a lost, repeated or moved frame fails as a changed one does. Not thread-safe.
 */
final class Checksums {
    private final CRC32C crc = new CRC32C();
    private int sequence;

    void seal(byte[] frame) {
        put(frame, sequence++);
        crc.reset();
        crc.update(frame, 0, frame.length);
        put(frame, (int) crc.getValue());
    }

    boolean verify(byte[] frame) {
        if (frame.length < Kind.CHECKSUM_BYTES) {
            return false;
        }
        int claimed = get(frame);
        seal(frame);
        return get(frame) == claimed;
    }

    private static void put(byte[] frame, int value) {
        frame[0] = (byte) (value >> 24);
        frame[1] = (byte) (value >> 16);
        frame[2] = (byte) (value >> 8);
        frame[3] = (byte) value;
    }

    private static int get(byte[] frame) {
        return frame[0] << 24 | (frame[1] & 0xFF) << 16 | (frame[2] & 0xFF) << 8 | (frame[3] & 0xFF);
    }
}
