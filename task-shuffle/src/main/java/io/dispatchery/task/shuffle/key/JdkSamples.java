package io.dispatchery.task.shuffle.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.MonthDay;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.UUID;

/**
 * One value of each class of the JDK that is hashed by a {@code hashCode} which the JDK is free to change. Writers
 * report the hash codes of these, so that a version of Java that does change one is noticed.
 */
final class JdkSamples {
    private static final ZonedDateTime TIME =
            Instant.ofEpochSecond(1_700_000_123, 456).atZone(ZoneId.ofOffset("UTC", ZoneOffset.ofHours(-3)));

    private static final BigInteger LARGE = BigInteger.valueOf(-7).pow(41);

    static final List<Object> ALL = List.of(
            LARGE,
            new BigDecimal(LARGE, 3),
            new UUID(LARGE.longValue(), -5),
            URI.create("s://User@Host:1/a%2fb?q#f"),
            InetSocketAddress.createUnresolved("Host", 1),
            Path.of("a", "Path"),
            UTF_8,
            ByteBuffer.wrap(LARGE.toByteArray()),
            TIME,
            TIME.getZone(),
            TIME.getOffset(),
            TIME.toInstant(),
            TIME.toLocalDate(),
            TIME.toLocalTime(),
            TIME.toLocalDateTime(),
            TIME.toOffsetDateTime(),
            TIME.toOffsetDateTime().toOffsetTime(),
            Year.from(TIME),
            YearMonth.from(TIME),
            MonthDay.from(TIME),
            Duration.ofSeconds(-5, 7),
            Period.of(1, -2, 3));

    private JdkSamples() {}
}
