// bzip2, xz and zstd. It is open because its compressions are serialized.
open module io.dispatchery.format.compression {
    requires io.dispatchery.client;
    requires com.github.luben.zstd_jni;
    requires org.apache.commons.compress;
    requires org.tukaani.xz;
    requires static com.google.auto.service;

    provides io.dispatchery.client.io.Compression with
            io.dispatchery.format.compression.Bzip2,
            io.dispatchery.format.compression.Xz,
            io.dispatchery.format.compression.Zstd;
}
