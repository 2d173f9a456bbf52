package io.dispatchery.core.host;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/** The running kernel, which all containers of a machine share. */
public final class Kernel {
    /** Differs between machines, and after a reboot. It is empty on systems other than Linux. */
    public static final String BOOT_ID = bootId();

    private Kernel() {}

    private static String bootId() {
        try (InputStream in = new FileInputStream("/proc/sys/kernel/random/boot_id")) {
            return new String(in.readAllBytes(), US_ASCII).strip();
        } catch (IOException notLinux) {
            return "";
        }
    }
}
