package io.dispatchery.core.host;

/** Finds out whether the calling thread has stack left. Java offers no way but to use it. */
final class StackRoom {
    /** That is 32 KiB or more in compiled code, and takes about two microseconds. */
    private static final int FRAMES = 256;

    /** The compiler cannot know that these stay zero, so each frame has to keep its own copies across the next call. */
    private static final long[] BALLAST = new long[16];

    private StackRoom() {}

    /** Whether there is room for a turn of a loop, with the classes that it may have to load. */
    static boolean isEnoughForATurn() {
        try {
            return descend(FRAMES) == 0;
        } catch (StackOverflowError e) {
            return false;
        }
    }

    private static long descend(int frames) {
        long[] w = BALLAST;
        long a = w[0], b = w[1], c = w[2], d = w[3], e = w[4], f = w[5], g = w[6], h = w[7];
        long i = w[8], j = w[9], k = w[10], l = w[11], m = w[12], n = w[13], o = w[14], p = w[15];
        return frames == 0 ? 0 : descend(frames - 1) ^ a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ i ^ j ^ k ^ l ^ m ^ n ^ o ^ p;
    }
}
