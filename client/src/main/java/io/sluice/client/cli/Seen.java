package io.sluice.client.cli;

import io.sluice.client.Item;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The value of {@code --expect}: how the user last saw the items that the command names. */
record Seen(Item.State state, int attempts) {
    static final String LABEL = "STATE:ATTEMPTS";
    static final String DESCRIPTION =
            "Refuse unless each INDEX still has this state and number of attempts, as in unknown:1.";

    static final class Parser implements ITypeConverter<Seen> {
        @Override
        public Seen convert(String text) {
            if (!text.matches("[^:]+:\\d{1,9}")) {
                throw new TypeConversionException(
                        "'" + text + "' is not a state and a number of attempts, such as unknown:1");
            }
            String[] parts = text.split(":", 2);
            return new Seen(States.parse(parts[0]), Integer.parseInt(parts[1]));
        }
    }
}
