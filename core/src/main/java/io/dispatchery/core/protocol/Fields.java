package io.dispatchery.core.protocol;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.block.Locations;
import io.dispatchery.core.protocol.Message.DefineStage;
import io.dispatchery.core.protocol.Message.LaunchTask;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The encodings of the compound parts of control messages. */
final class Fields {
    private Fields() {}

    static void writeLaunch(ByteSink out, LaunchTask launch) {
        out.writeVarLong(launch.jobId());
        writeTexts(out, launch.properties());
        out.writeVarLong(launch.stageId());
        out.writeVarLong(launch.firstAttemptId());
        out.writeVarLong(launch.firstPartition());
        out.writeVarLong(launch.count());
        out.writeVarLong(launch.attemptNumber());
        out.writeList(launch.arguments(), ByteSink::writeBytes);
        writeInputs(out, launch.oneToOneInputs());
        writeResources(out, launch.resources());
        out.writeVarLong(launch.timeLimitNanos());
        out.writeBoolean(launch.wantsResults());
        out.writeBoolean(launch.last());
    }

    static LaunchTask readLaunch(ByteSource in) {
        return new LaunchTask(
                in.readVarLong(),
                readTexts(in),
                in.readVarLong(),
                in.readVarLong(),
                in.readCount(),
                in.readCount(),
                in.readCount(),
                in.readList(ByteSource::readBytes),
                readInputs(in),
                readResources(in),
                in.readVarLong(),
                in.readBoolean(),
                in.readBoolean());
    }

    static void writeStage(ByteSink out, DefineStage stage) {
        out.writeVarLong(stage.stageId());
        out.writeVarLong(stage.loaderId());
        out.writeString(stage.kind());
        out.writeBytes(stage.payload());
        out.writeVarLong(stage.partitions());
        out.writeVarLong(stage.cores());
        out.writeVarLong(stage.resultLimit());
        out.writeVarLong(stage.inputs());
        out.writeBoolean(stage.resident());
    }

    static DefineStage readStage(ByteSource in) {
        return new DefineStage(
                in.readVarLong(),
                in.readVarLong(),
                in.readString(),
                in.readBytes(),
                in.readCount(),
                in.readCount(),
                in.readVarLong(),
                in.readCount(),
                in.readBoolean());
    }

    static void writeGangHost(ByteSink out, GangHost host) {
        out.writeString(host.executorId());
        out.writeString(host.host());
        out.writeString(host.address());
        out.writeVarLong(host.members());
    }

    static GangHost readGangHost(ByteSource in) {
        return new GangHost(in.readString(), in.readString(), in.readString(), in.readCount());
    }

    static void writeInputs(ByteSink out, Map<Integer, Locations> inputs) {
        out.writeVarLong(inputs.size());
        if (!inputs.isEmpty()) {
            for (Map.Entry<Integer, Locations> input : inputs.entrySet()) {
                out.writeVarLong(input.getKey());
                writeLocations(out, input.getValue());
            }
        }
    }

    static Map<Integer, Locations> readInputs(ByteSource in) {
        int count = in.readCount();
        Map<Integer, Locations> inputs = count == 0 ? Map.of() : new HashMap<>();
        for (int i = 0; i < count; i++) {
            inputs.put(in.readCount(), readLocations(in));
        }
        return inputs;
    }

    private static void writeLocations(ByteSink out, Locations locations) {
        out.writeVarLong(locations.stageId());
        out.writeVarLong(locations.first());
        out.writeList(locations.holders(), Fields::writeHolder);
        ByteSink entries = new ByteSink();
        for (int partition = 0; partition < locations.holderOf().length; partition++) {
            entries.writeVarLong((long) locations.holderOf()[partition] - Locations.SHARED);
            entries.writeVarLong(locations.attemptOf()[partition]);
        }
        out.writeVarLong(locations.holderOf().length);
        out.writeBytes(entries.toByteArray());
        byte[] result = locations.result();
        out.writeBoolean(result != null);
        if (result != null) {
            out.writeBytes(result);
        }
    }

    private static Locations readLocations(ByteSource in) {
        long stageId = in.readVarLong();
        int first = in.readCount();
        List<Holder> holders = in.readList(Fields::readHolder);
        int partitions = in.readCount();
        byte[] encoded = in.readBytes();
        if (partitions > encoded.length) {
            throw new MalformedBytesException(encoded.length + " bytes cannot locate " + partitions + " blocks");
        }
        ByteSource entries = new ByteSource(encoded);
        int[] holderOf = new int[partitions];
        long[] attemptOf = new long[partitions];
        for (int partition = 0; partition < partitions; partition++) {
            holderOf[partition] = entries.readCount() + Locations.SHARED;
            attemptOf[partition] = entries.readVarLong();
        }
        return new Locations(stageId, first, holders, holderOf, attemptOf, in.readBoolean() ? in.readBytes() : null);
    }

    static void writeExecutor(ByteSink out, ExecutorInfo info) {
        out.writeString(info.id());
        out.writeString(info.host());
        out.writeString(info.address());
        out.writeVarLong(info.processId());
        out.writeVarLong(info.cores());
        out.writeVarLong(info.memoryBytes());
        writeResources(out, info.resources());
        writeTexts(out, info.labels());
        out.writeString(info.log());
    }

    static ExecutorInfo readExecutor(ByteSource in) {
        return new ExecutorInfo(
                in.readString(),
                in.readString(),
                in.readString(),
                in.readVarLong(),
                in.readCount(),
                in.readVarLong(),
                readResources(in),
                readTexts(in),
                in.readString());
    }

    static void writeHolder(ByteSink out, Holder holder) {
        out.writeString(holder.executorId());
        out.writeString(holder.address());
    }

    static Holder readHolder(ByteSource in) {
        return new Holder(in.readString(), in.readString());
    }

    static void writeBlock(ByteSink out, BlockId block) {
        out.writeVarLong(block.stageId());
        out.writeVarLong(block.attemptId());
    }

    static BlockId readBlock(ByteSource in) {
        return new BlockId(in.readVarLong(), in.readVarLong());
    }

    static void writeTexts(ByteSink out, Map<String, String> texts) {
        out.writeMap(texts, ByteSink::writeString);
    }

    static Map<String, String> readTexts(ByteSource in) {
        return in.readMap(ByteSource::readString);
    }

    private static void writeResources(ByteSink out, Map<String, List<String>> resources) {
        out.writeMap(resources, (sink, addresses) -> sink.writeList(addresses, ByteSink::writeString));
    }

    private static Map<String, List<String>> readResources(ByteSource in) {
        return in.readMap(source -> source.readList(ByteSource::readString));
    }

    static void writeSamples(ByteSink out, Map<List<String>, Integer> stacks) {
        out.writeList(stacks.entrySet(), (sink, sample) -> {
            sink.writeList(sample.getKey(), ByteSink::writeString);
            sink.writeVarLong(sample.getValue());
        });
    }

    static Map<List<String>, Integer> readSamples(ByteSource in) {
        Map<List<String>, Integer> stacks = new LinkedHashMap<>();
        for (int left = in.readCount(); left > 0; left--) {
            stacks.put(in.readList(ByteSource::readString), in.readCount());
        }
        return Collections.unmodifiableMap(stacks);
    }
}
