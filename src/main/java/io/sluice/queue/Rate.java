package io.sluice.queue;

import io.sluice.common.Problem;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** So many calls a second, minute or hour, spaced evenly. */
public record Rate(String text, long intervalNanos) {
    private static final Pattern FORM = Pattern.compile("([1-9][0-9]{0,8})/([smh])");

    public static Rate parse(String text) {
        Matcher rate = FORM.matcher(text);
        if (!rate.matches()) {
            throw Problem.badRequest("rate must be a whole number of calls a second, minute or hour, such as"
                    + " \"50/s\", \"600/m\" or \"1000/h\".");
        }
        Duration period = Duration.parse("PT1" + rate.group(2));
        return new Rate(text, Math.ceilDiv(period.toNanos(), Long.parseLong(rate.group(1))));
    }
}
