package io.dispatchery.beam.shuffle;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CustomCoder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.values.CausedByDrain;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;

/** Encodes a value with its timestamp, windows and pane. They take one byte if they are those that a source gives by default. */
public final class ElementCoder extends CustomCoder<WindowedValue<Object>> {
    private static final long serialVersionUID = 1;
    private static final int PLAIN = 0;
    private static final int FULL = 1;

    private final Coder<Object> values;
    private final Coder<WindowedValue<Object>> full;
    private final boolean global;

    public ElementCoder(Coder<Object> values, Coder<BoundedWindow> windows) {
        this.values = values;
        this.full = WindowedValues.getFullCoder(values, windows);
        this.global = GlobalWindow.Coder.INSTANCE.equals(windows);
    }

    @Override
    public void encode(WindowedValue<Object> element, OutputStream out) throws IOException {
        if (global
                && element.getTimestamp().getMillis() == BoundedWindow.TIMESTAMP_MIN_VALUE.getMillis()
                && element.getPaneInfo().equals(PaneInfo.NO_FIRING)
                && element.causedByDrain() == CausedByDrain.NORMAL
                && element.getWindows().size() == 1) {
            out.write(PLAIN);
            values.encode(element.getValue(), out);
        } else {
            out.write(FULL);
            full.encode(element, out);
        }
    }

    @Override
    public WindowedValue<Object> decode(InputStream in) throws IOException {
        return in.read() == PLAIN ? WindowedValues.valueInGlobalWindow(values.decode(in)) : full.decode(in);
    }
}
