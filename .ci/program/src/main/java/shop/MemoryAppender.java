package shop;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import lombok.Setter;

/** Keeps what is logged in this JVM, after the prefix that logback.xml gives. */
public final class MemoryAppender extends AppenderBase<ILoggingEvent> {
    static final Set<String> LINES = ConcurrentHashMap.newKeySet();

    @Setter
    private String prefix;

    @Override
    protected void append(ILoggingEvent event) {
        LINES.add(prefix + event.getMDCPropertyMap().getOrDefault("order", "") + event.getFormattedMessage());
    }
}
