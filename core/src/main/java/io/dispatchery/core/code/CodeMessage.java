package io.dispatchery.core.code;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.rpc.MessageCodec;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an executor asks the {@link CodeEndpoint}, and the answers. */
sealed interface CodeMessage {
    int CHUNK_BYTES = 1 << 20;

    /** Answered with {@link FoundClass} or {@link Missing}. */
    record FindClass(long loader, String name) implements CodeMessage {}

    /**
     * Answered with {@link FoundResources} or {@link Missing}.
     *
     * @param every whether to give every resource of the name, or only the one that the loader prefers
     */
    record FindResources(long loader, String name, boolean every) implements CodeMessage {}

    /** Answered with {@link FoundResources}: the jars and directories of the loader and its parents. */
    record FindRoots(long loader) implements CodeMessage {}

    /** Answered with {@link Listing}: the files at or under a path of a directory. A jar is one file with no path. */
    record ListFiles(Resource resource) implements CodeMessage {}

    /** Answered with {@link Chunk}. */
    record Read(Resource file, long offset) implements CodeMessage {}

    /**
     * A class that the driver has.
     *
     * @param definer the loader whose mirror defines the class
     * @param place where the class file is, if it is in a jar or a directory
     * @param bytes the class file, or nothing if it is in a jar
     * @param variable the name of the JShell variable that the class holds, or empty
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record FoundClass(long definer, @Nullable Resource place, byte[] bytes, String variable) implements CodeMessage {}

    record FoundResources(List<Resource> resources) implements CodeMessage {}

    /** With {@code hidden}, Dispatchery's own loader has the name, and the loader in question does not share it. */
    record Missing(boolean hidden) implements CodeMessage {}

    record Listing(List<ListedFile> files) implements CodeMessage {}

    /** Shorter than {@link #CHUNK_BYTES} only at the end. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Chunk(byte[] bytes) implements CodeMessage {}

    /**
     * A jar or a directory on the driver.
     *
     * @param owner the loader that it belongs to
     * @param number its place among that loader's roots
     * @param location its absolute path
     * @param stamp its {@link FileIdentity#stamp}
     */
    record Root(long owner, int number, boolean jar, String location, String stamp) {
        String key() {
            return owner + "/" + number;
        }
    }

    /** A path within a root. */
    record Resource(Root root, String path) {}

    /** A file, with the SHA-256 of its content in hexadecimal. */
    record ListedFile(String path, long size, String hash) {}

    /** The wire form. */
    final class Codec implements MessageCodec<CodeMessage> {
        @Override
        public void write(CodeMessage message, ByteSink out) {
            if (message instanceof FindClass find) {
                out.write(0);
                out.writeVarLong(find.loader());
                out.writeString(find.name());
            } else if (message instanceof FindResources find) {
                out.write(1);
                out.writeVarLong(find.loader());
                out.writeString(find.name());
                out.writeBoolean(find.every());
            } else if (message instanceof FindRoots find) {
                out.write(2);
                out.writeVarLong(find.loader());
            } else if (message instanceof ListFiles list) {
                out.write(3);
                writeResource(out, list.resource());
            } else if (message instanceof Read read) {
                out.write(4);
                writeResource(out, read.file());
                out.writeVarLong(read.offset());
            } else if (message instanceof FoundClass found) {
                out.write(5);
                out.writeVarLong(found.definer());
                out.writeBoolean(found.place() != null);
                if (found.place() != null) {
                    writeResource(out, found.place());
                }
                out.writeBytes(found.bytes());
                out.writeString(found.variable());
            } else if (message instanceof FoundResources found) {
                out.write(6);
                out.writeList(found.resources(), Codec::writeResource);
            } else if (message instanceof Missing missing) {
                out.write(7);
                out.writeBoolean(missing.hidden());
            } else if (message instanceof Listing listing) {
                out.write(8);
                out.writeList(listing.files(), Codec::writeFile);
            } else {
                out.write(9);
                out.writeBytes(((Chunk) message).bytes());
            }
        }

        @Override
        public CodeMessage read(ByteSource in) {
            int kind = in.readByte();
            return switch (kind) {
                case 0 -> new FindClass(in.readVarLong(), in.readString());
                case 1 -> new FindResources(in.readVarLong(), in.readString(), in.readBoolean());
                case 2 -> new FindRoots(in.readVarLong());
                case 3 -> new ListFiles(readResource(in));
                case 4 -> new Read(readResource(in), in.readVarLong());
                case 5 ->
                    new FoundClass(
                            in.readVarLong(),
                            in.readBoolean() ? readResource(in) : null,
                            in.readBytes(),
                            in.readString());
                case 6 -> new FoundResources(in.readList(Codec::readResource));
                case 7 -> new Missing(in.readBoolean());
                case 8 -> new Listing(in.readList(Codec::readFile));
                case 9 -> new Chunk(in.readBytes());
                default -> throw new MalformedBytesException("no code message has the kind " + kind);
            };
        }

        private static void writeResource(ByteSink out, Resource resource) {
            Root root = resource.root();
            out.writeVarLong(root.owner());
            out.writeVarLong(root.number());
            out.writeBoolean(root.jar());
            out.writeString(root.location());
            out.writeString(root.stamp());
            out.writeString(resource.path());
        }

        private static Resource readResource(ByteSource in) {
            Root root = new Root(in.readVarLong(), in.readCount(), in.readBoolean(), in.readString(), in.readString());
            return new Resource(root, in.readString());
        }

        private static void writeFile(ByteSink out, ListedFile file) {
            out.writeString(file.path());
            out.writeVarLong(file.size());
            out.writeBytes(HexFormat.of().parseHex(file.hash()));
        }

        /** The hash travels as bytes, so it is always fit to name a file. */
        private static ListedFile readFile(ByteSource in) {
            return new ListedFile(
                    in.readString(), in.readVarLong(), HexFormat.of().formatHex(in.readBytes()));
        }
    }
}
