package io.dispatchery.task.shuffle.key;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Empty;
import com.google.protobuf.Field;
import com.google.protobuf.Int32Value;
import com.google.protobuf.Struct;
import com.google.protobuf.Type;
import com.google.protobuf.Value;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.util.Utf8;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.joda.time.Days;
import org.joda.time.Duration;
import org.joda.time.Hours;
import org.joda.time.Interval;
import org.joda.time.LocalDate;
import org.joda.time.MutableDateTime;
import org.joda.time.MutableInterval;
import org.joda.time.MutablePeriod;
import org.joda.time.Partial;
import org.joda.time.PeriodType;
import org.junit.jupiter.api.Test;

class LibraryKeysTest {
    private static final Schema ORDER = new Schema.Parser().parse("""
            {"type": "record", "name": "Order", "fields": [
              {"name": "name", "type": ["null", "string"]},
              {"name": "size", "type": {"type": "enum", "name": "Size", "symbols": ["S", "L"]}},
              {"name": "tags", "type": {"type": "array", "items": "string"}},
              {"name": "counts", "type": {"type": "map", "values": "long"}},
              {"name": "code", "type": {"type": "fixed", "name": "Code", "size": 1}},
              {"name": "raw", "type": "bytes"},
              {"name": "note", "type": "int", "order": "ignore"}]}""");

    private final ContentKeys keys = new ContentKeys(new Uncopying());
    private final Set<Integer> places = new HashSet<>();

    @Test
    void messageHashesAlikeWhetherItIsBuiltParsedOrDynamic() throws Exception {
        for (int id = 0; id < 100; id++) {
            Type built = Type.newBuilder()
                    .setName("größe")
                    .addOneofs("a")
                    .addFields(Field.newBuilder().setKindValue(id))
                    .build();
            Type parsed = Type.parseFrom(built.toByteString());

            assertOneNewKey(
                    parsed, built, DynamicMessage.parseFrom(Type.getDescriptor(), built.toByteString()), parsed);
        }
    }

    @Test
    void orderOfAMapAndBitsOfANaNDoNotMatter() {
        Value nan = Value.newBuilder().setNumberValue(Double.NaN).build();
        Value otherNan =
                Value.newBuilder().setNumberValue(Double.longBitsToDouble(-1)).build();
        for (int id = 0; id < 100; id++) {
            Value text = Value.newBuilder().setStringValue("key" + id).build();

            assertOneNewKey(
                    Struct.newBuilder().putFields("a", nan).putFields("b", text).build(),
                    Struct.newBuilder()
                            .putFields("b", text)
                            .putFields("a", otherNan)
                            .build());
        }
    }

    @Test
    void bytesAndUnknownFieldsAreHashedByContent() throws Exception {
        ByteString start = ByteString.copyFromUtf8("x".repeat(500));
        for (int id = 1; id < 100; id++) {
            ByteString rope = start.concat(ByteString.copyFromUtf8("y".repeat(500) + id));
            byte[] unknown = Int32Value.of(id).toByteArray();

            assertOneNewKey(
                    Any.newBuilder().setValue(rope).build(),
                    Any.newBuilder()
                            .setValue(ByteString.copyFrom(rope.toByteArray()))
                            .build());
            assertOneNewKey(Empty.parseFrom(unknown), Empty.parseFrom(unknown));
        }
    }

    @Test
    void avroRecordHashesAsAvroComparesIt() {
        for (int id = 0; id < 100; id++) {
            assertOneNewKey(order("größe" + id, "S", 1), order(new Utf8("größe" + id), "S", 2));
            assertOneNewKey(order("größe" + id, "L", 1));
            assertOneNewKey(new Utf8("key" + id), new Utf8("a longer text").set("key" + id));
        }
    }

    @Test
    void jodaValuesHashAsJodaComparesThem() {
        for (int id = 1; id < 100; id++) {
            DateTime time = new DateTime(id * 90_061_000L, DateTimeZone.UTC);
            LocalDate date = time.toLocalDate();

            assertOneNewKey(time, new MutableDateTime(time), time.toInstant());
            assertOneNewKey(date, new Partial(date));
            assertOneNewKey(time.toLocalDateTime(), new Partial(time.toLocalDateTime()));
            assertOneNewKey(Duration.millis(id), new Duration(0, id));
            assertOneNewKey(Days.days(id), new MutablePeriod(Days.days(id), PeriodType.days()));
            assertOneNewKey(new Interval(time, time.plusHours(1)), new MutableInterval(time, Hours.ONE));
        }
    }

    private static GenericData.Record order(CharSequence name, String size, int note) {
        GenericData.Record order = new GenericData.Record(ORDER);
        order.put("name", name);
        order.put("size", new GenericData.EnumSymbol(ORDER.getField("size").schema(), size));
        order.put("tags", List.of(name));
        order.put("counts", Map.of("a", 1L));
        order.put("code", new GenericData.Fixed(ORDER.getField("code").schema(), new byte[] {1}));
        order.put("raw", ByteBuffer.wrap(new byte[note + 1], note, 1));
        order.put("note", note);
        return order;
    }

    private void assertOneNewKey(Object first, Object... others) {
        long hash = keys.hash(first);
        assertThat(places.add((int) hash)).isTrue();
        for (Object other : others) {
            assertThat(keys.hash(other)).isEqualTo(hash);
            assertThat(keys.equal(other, first)).isTrue();
        }
    }
}
