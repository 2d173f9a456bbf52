package shop;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import shop.avro.Carrier;
import shop.avro.Parcel;
import shop.full.Order;
import shop.lite.LiteOrder;

/** Makes keys that are equal exactly if their ids are. The two variants of a key differ in all else that they can. */
enum KeyKind {
    PROTOBUF,
    PROTOBUF_LITE,
    AVRO_SPECIFIC,
    AVRO_GENERIC,
    LOMBOK_DATA,
    LOMBOK_CALLING_SUPER,
    LOMBOK_VALUE,
    KOTLIN,
    JDK_VALUES;

    Object key(int id, int variant) throws InvalidProtocolBufferException {
        return switch (this) {
            case PROTOBUF -> builtOrParsed(order(id, variant), variant);
            case PROTOBUF_LITE -> builtOrParsed(liteOrder(id, variant), variant);
            case AVRO_SPECIFIC -> parcel(id, variant);
            case AVRO_GENERIC -> generic(parcel(id, variant));
            case LOMBOK_DATA -> customer(id, variant);
            case LOMBOK_CALLING_SUPER -> new Beans.Member(id, variant);
            case LOMBOK_VALUE -> new Beans.Basket(customer(id, variant), List.of(Size.LARGE), new int[] {id});
            case KOTLIN -> Catalog.article(id, variant);
            case JDK_VALUES ->
                List.of(
                        Locale.GERMANY,
                        new UUID(id, -id),
                        BigDecimal.valueOf(id, 2),
                        URI.create("shop:" + id),
                        Path.of("shelf", "box " + id),
                        Instant.ofEpochSecond(id).atZone(ZoneId.of("Europe/Paris")));
        };
    }

    /** A parsed message has not decoded its strings. A built one here has stored its size and its hash. */
    private static MessageLite builtOrParsed(MessageLite built, int variant) throws InvalidProtocolBufferException {
        byte[] bytes = built.toByteArray();
        built.hashCode();
        return variant == 0 ? built : built.getParserForType().parseFrom(bytes);
    }

    private static Order order(int id, int variant) {
        Order.Builder order = Order.newBuilder()
                .setCustomer("Jürgen")
                .setStateValue(id % 3)
                .addParcels(-id)
                .setGift(Order.Line.newBuilder().setPrice(notANumber(variant)))
                .setSignature(ByteString.copyFromUtf8("signed " + id));
        for (String article : articles(variant)) {
            order.putLines(article, Order.Line.newBuilder().setArticle(article).build());
        }
        return (id % 2 == 0 ? order.setCard("card") : order.setVoucher(id)).build();
    }

    private static LiteOrder liteOrder(int id, int variant) {
        LiteOrder.Builder order = LiteOrder.newBuilder()
                .setCustomer("Jürgen")
                .setStateValue(id % 3)
                .addParcels(-id)
                .setGift(LiteOrder.Line.newBuilder().setPrice(notANumber(variant)))
                .setSignature(ByteString.copyFromUtf8("signed " + id));
        for (String article : articles(variant)) {
            order.putLines(
                    article, LiteOrder.Line.newBuilder().setArticle(article).build());
        }
        return (id % 2 == 0 ? order.setCard("card") : order.setVoucher(id)).build();
    }

    private static double notANumber(int variant) {
        return variant == 0 ? Double.NaN : Double.longBitsToDouble(-1);
    }

    private static List<String> articles(int variant) {
        return variant == 0 ? List.of("tea", "cups") : List.of("cups", "tea");
    }

    private static Parcel parcel(int id, int variant) {
        CharSequence address = variant == 0 ? "Hauptstraße " + id : new Utf8("Hauptstraße " + id);
        return new Parcel(address, Carrier.values()[id % 3], List.of(address), id % 5 == 0 ? id : null, variant);
    }

    private static GenericRecord generic(Parcel parcel) {
        GenericRecord record = new GenericData.Record(parcel.getSchema());
        IntStream.range(0, parcel.getSchema().getFields().size()).forEach(at -> record.put(at, parcel.get(at)));
        record.put(
                "carrier",
                new GenericData.EnumSymbol(
                        Carrier.getClassSchema(), parcel.getCarrier().name()));
        return record;
    }

    private static Beans.Customer customer(int id, int variant) {
        return new Beans.Customer((long) id, Size.values()[id % 3], id / 4f, variant);
    }
}
