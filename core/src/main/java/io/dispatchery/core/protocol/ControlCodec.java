package io.dispatchery.core.protocol;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.core.protocol.Message.Acknowledge;
import io.dispatchery.core.protocol.Message.Batch;
import io.dispatchery.core.protocol.Message.BlocksCopied;
import io.dispatchery.core.protocol.Message.CopyBlocks;
import io.dispatchery.core.protocol.Message.DefineGang;
import io.dispatchery.core.protocol.Message.DefineLocations;
import io.dispatchery.core.protocol.Message.DefineStage;
import io.dispatchery.core.protocol.Message.Draining;
import io.dispatchery.core.protocol.Message.DriverProperties;
import io.dispatchery.core.protocol.Message.Heartbeat;
import io.dispatchery.core.protocol.Message.KillTask;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.Overdue;
import io.dispatchery.core.protocol.Message.Profile;
import io.dispatchery.core.protocol.Message.RecallTask;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.protocol.Message.RegisterExecutorFailed;
import io.dispatchery.core.protocol.Message.RegisterOtherVersion;
import io.dispatchery.core.protocol.Message.RegisteredExecutor;
import io.dispatchery.core.protocol.Message.ReleaseBlocks;
import io.dispatchery.core.protocol.Message.ReleaseBroadcast;
import io.dispatchery.core.protocol.Message.ReleaseLoader;
import io.dispatchery.core.protocol.Message.ReleaseResident;
import io.dispatchery.core.protocol.Message.ReleaseStage;
import io.dispatchery.core.protocol.Message.RemoveBlock;
import io.dispatchery.core.protocol.Message.RetrieveProperties;
import io.dispatchery.core.protocol.Message.RoundTrip;
import io.dispatchery.core.protocol.Message.Stack;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Message.StopExecutor;
import io.dispatchery.core.protocol.Message.Suspension;
import io.dispatchery.core.protocol.Message.TaskStarted;

/** Each message is a tag and its fields. Tags up to {@link #REGISTER_FAILED} keep their meaning in every version. */
public final class ControlCodec implements MessageCodec<Message> {
    public static final ControlCodec INSTANCE = new ControlCodec();

    private static final int RETRIEVE_PROPERTIES = 0;
    private static final int PROPERTIES = 1;
    private static final int REGISTER = 2;
    private static final int REGISTER_FAILED = 3;
    private static final int REGISTERED = 4;
    private static final int STATUS_UPDATE = 5;
    private static final int HEARTBEAT = 6;
    private static final int DRAINING = 7;
    private static final int BLOCKS_COPIED = 8;
    private static final int BATCH = 9;
    private static final int DEFINE_STAGE = 10;
    private static final int DEFINE_LOCATIONS = 11;
    private static final int LAUNCH = 12;
    private static final int KILL = 13;
    private static final int OVERDUE = 14;
    private static final int ACKNOWLEDGE = 15;
    private static final int RELEASE_STAGE = 16;
    private static final int RELEASE_BLOCKS = 17;
    private static final int REMOVE_BLOCK = 18;
    private static final int COPY_BLOCKS = 19;
    private static final int RELEASE_BROADCAST = 20;
    private static final int STOP = 21;
    private static final int RELEASE_LOADER = 22;
    private static final int DEFINE_GANG = 23;
    private static final int STACK = 24;
    private static final int PROFILE = 25;
    private static final int RELEASE_RESIDENT = 26;
    private static final int SUSPENSION = 27;
    private static final int RECALL = 28;
    private static final int STARTED = 29;
    private static final int ROUND_TRIP = 30;

    private ControlCodec() {}

    @Override
    public void write(Message message, ByteSink out) {
        if (message instanceof StatusUpdate m) {
            out.write(STATUS_UPDATE);
            out.writeList(m.outcomes(), OutcomeCodec::write);
        } else if (message instanceof Batch m) {
            out.write(BATCH);
            out.writeVarLong(m.messages().size());
            for (Message inner : m.messages()) {
                write(inner, out);
            }
        } else if (message instanceof LaunchTask m) {
            out.write(LAUNCH);
            Fields.writeLaunch(out, m);
        } else if (message instanceof DefineStage m) {
            out.write(DEFINE_STAGE);
            Fields.writeStage(out, m);
        } else if (message instanceof Acknowledge) {
            out.write(ACKNOWLEDGE);
        } else if (message instanceof ReleaseStage m) {
            number(out, RELEASE_STAGE, m.stageId());
        } else if (message instanceof ReleaseBlocks m) {
            number(out, RELEASE_BLOCKS, m.stageId());
        } else if (message instanceof DefineLocations m) {
            number(out, DEFINE_LOCATIONS, m.stageId());
            Fields.writeInputs(out, m.inputs());
        } else {
            writeRare(message, out);
        }
    }

    private static void writeRare(Message message, ByteSink out) {
        if (message instanceof RetrieveProperties) {
            out.write(RETRIEVE_PROPERTIES);
        } else if (message instanceof DriverProperties m) {
            text(out, PROPERTIES, m.applicationId());
            Fields.writeTexts(out, m.settings());
        } else if (message instanceof RegisterExecutor m) {
            number(out, REGISTER, Message.VERSION);
            Fields.writeExecutor(out, m.info());
            out.writeLong(m.incarnation());
            out.writeMap(m.kinds(), (sink, version) -> sink.writeVarLong(version));
            out.writeBoolean(m.embedded());
        } else if (message instanceof RegisterOtherVersion m) {
            number(out, REGISTER, m.version());
        } else if (message instanceof RegisterExecutorFailed m) {
            text(out, REGISTER_FAILED, m.reason());
        } else if (message instanceof RegisteredExecutor m) {
            text(out, REGISTERED, m.host());
            out.writeBoolean(m.measure());
        } else if (message instanceof Heartbeat m) {
            number(out, HEARTBEAT, m.usedMemoryBytes());
            OutcomeCodec.writeProgress(out, m.attempts());
        } else if (message instanceof Overdue m) {
            number(out, OVERDUE, m.attemptId());
        } else if (message instanceof Suspension m) {
            number(out, SUSPENSION, m.attemptId());
            out.writeBoolean(m.suspended());
        } else if (message instanceof Stack m) {
            number(out, STACK, m.attemptId());
            out.writeVarLong(m.runNanos());
            out.writeString(m.state());
            out.writeList(m.frames(), ByteSink::writeString);
        } else if (message instanceof Profile m) {
            number(out, PROFILE, m.stageId());
            Fields.writeSamples(out, m.stacks());
        } else if (message instanceof RoundTrip m) {
            number(out, ROUND_TRIP, m.nanos());
        } else if (message instanceof Draining m) {
            number(out, DRAINING, m.noticeNanos());
        } else if (message instanceof BlocksCopied m) {
            text(out, BLOCKS_COPIED, m.fromExecutorId());
            out.writeList(m.blocks(), Fields::writeBlock);
        } else if (message instanceof DefineGang m) {
            number(out, DEFINE_GANG, m.stageId());
            out.writeList(m.hosts(), Fields::writeGangHost);
        } else if (message instanceof KillTask m) {
            number(out, KILL, m.attemptId());
        } else if (message instanceof RecallTask m) {
            number(out, RECALL, m.attemptId());
        } else if (message instanceof TaskStarted m) {
            number(out, STARTED, m.attemptId());
        } else if (message instanceof RemoveBlock m) {
            out.write(REMOVE_BLOCK);
            Fields.writeBlock(out, m.block());
        } else if (message instanceof CopyBlocks m) {
            out.write(COPY_BLOCKS);
            Fields.writeHolder(out, m.from());
            out.writeList(m.blocks(), Fields::writeBlock);
        } else if (message instanceof ReleaseBroadcast m) {
            number(out, RELEASE_BROADCAST, m.broadcastId());
        } else if (message instanceof ReleaseResident m) {
            number(out, RELEASE_RESIDENT, m.attemptId());
        } else if (message instanceof ReleaseLoader m) {
            number(out, RELEASE_LOADER, m.loaderId());
        } else {
            StopExecutor m = (StopExecutor) message;
            text(out, STOP, m.reason());
            out.writeBoolean(m.orderly());
        }
    }

    private static void number(ByteSink out, int tag, long value) {
        out.write(tag);
        out.writeVarLong(value);
    }

    private static void text(ByteSink out, int tag, String value) {
        out.write(tag);
        out.writeString(value);
    }

    @Override
    public Message read(ByteSource in) {
        int tag = in.readByte();
        return tag == BATCH ? new Batch(in.readList(source -> read(source.readByte(), source))) : read(tag, in);
    }

    private static Message read(int tag, ByteSource in) {
        return switch (tag) {
            case RETRIEVE_PROPERTIES -> new RetrieveProperties();
            case PROPERTIES -> new DriverProperties(in.readString(), Fields.readTexts(in));
            case REGISTER -> readRegistration(in);
            case REGISTER_FAILED -> new RegisterExecutorFailed(in.readString());
            case REGISTERED -> new RegisteredExecutor(in.readString(), in.readBoolean());
            case STATUS_UPDATE -> new StatusUpdate(in.readList(OutcomeCodec::read));
            case HEARTBEAT -> new Heartbeat(in.readVarLong(), OutcomeCodec.readProgress(in));
            case ROUND_TRIP -> new RoundTrip(in.readVarLong());
            case DRAINING -> new Draining(in.readVarLong());
            case BLOCKS_COPIED -> new BlocksCopied(in.readString(), in.readList(Fields::readBlock));
            case DEFINE_STAGE -> Fields.readStage(in);
            case DEFINE_LOCATIONS -> new DefineLocations(in.readVarLong(), Fields.readInputs(in));
            case DEFINE_GANG -> new DefineGang(in.readVarLong(), in.readList(Fields::readGangHost));
            case LAUNCH -> Fields.readLaunch(in);
            case KILL -> new KillTask(in.readVarLong());
            case SUSPENSION -> new Suspension(in.readVarLong(), in.readBoolean());
            case RECALL -> new RecallTask(in.readVarLong());
            case STARTED -> new TaskStarted(in.readVarLong());
            case OVERDUE -> new Overdue(in.readVarLong());
            case STACK ->
                new Stack(in.readVarLong(), in.readVarLong(), in.readString(), in.readList(ByteSource::readString));
            case PROFILE -> new Profile(in.readVarLong(), Fields.readSamples(in));
            case ACKNOWLEDGE -> new Acknowledge();
            case RELEASE_STAGE -> new ReleaseStage(in.readVarLong());
            case RELEASE_BLOCKS -> new ReleaseBlocks(in.readVarLong());
            case REMOVE_BLOCK -> new RemoveBlock(Fields.readBlock(in));
            case COPY_BLOCKS -> new CopyBlocks(Fields.readHolder(in), in.readList(Fields::readBlock));
            case RELEASE_BROADCAST -> new ReleaseBroadcast(in.readVarLong());
            case RELEASE_RESIDENT -> new ReleaseResident(in.readVarLong());
            case RELEASE_LOADER -> new ReleaseLoader(in.readVarLong());
            case STOP -> new StopExecutor(in.readString(), in.readBoolean());
            default -> throw new MalformedBytesException("no control message has the tag " + tag + " here");
        };
    }

    private static Message readRegistration(ByteSource in) {
        int version = in.readCount();
        if (version != Message.VERSION) {
            return new RegisterOtherVersion(version);
        }
        return new RegisterExecutor(
                Fields.readExecutor(in), in.readLong(), in.readMap(ByteSource::readCount), in.readBoolean());
    }
}
